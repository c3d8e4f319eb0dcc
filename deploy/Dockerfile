# UNTESTED: this image has never been built. local.py installs the same packages and is tested.
FROM python:3.12-slim

# llama.cpp, for the embedded model, links against OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY . /opt/segue
RUN pip install --no-cache-dir -r /opt/segue/deploy/requirements.txt "/opt/segue[postgres]"

RUN useradd --create-home segue && install -d -o segue /home/segue/.cache
USER segue
WORKDIR /home/segue
ENV AEGRA_CONFIG=/opt/segue/deploy/aegra.json
EXPOSE 2026
CMD ["uvicorn", "aegra_api.main:app", "--host", "0.0.0.0", "--port", "2026"]
