FROM python:3.11-slim-bookworm
# What the Graphviz inside pygraphviz needs from the system, and a font for its pictures.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 fontconfig-config fonts-dejavu-core \
    && rm -r /var/lib/apt/lists
COPY . /source
RUN pip install --no-cache-dir /source && useradd --create-home statelab
USER statelab
EXPOSE 8501
CMD ["statelab", "--host", "0.0.0.0", "--no-browser"]
