"""The server launcher, its graph entry points and the web page."""
