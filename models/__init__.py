"""Chat models, the embedded model, the encoder, structured output and usage."""
