FROM python:3.13-slim AS build
WORKDIR /src
COPY requirements.txt ./
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir --requirement requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY aws_pricing_to_bq ./aws_pricing_to_bq
RUN /opt/venv/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home loader && install --directory --owner loader /data
COPY --from=build /opt/venv /opt/venv
WORKDIR /app
COPY run_job.py ./
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1
USER 1000
CMD ["python", "run_job.py"]
