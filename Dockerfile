FROM python:3.11-slim-bookworm

RUN useradd --create-home aisafe && install -d -o aisafe -m 700 /data /models
ENV AISAFE_HOME=/data AISAFE_MODELS=/models PIP_NO_CACHE_DIR=1

COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN pip install --no-deps /source

USER aisafe
RUN aisafe models fetch

VOLUME /data
EXPOSE 8000
ENTRYPOINT ["aisafe"]
CMD ["serve", "--host", "0.0.0.0"]
