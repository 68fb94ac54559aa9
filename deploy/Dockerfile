# From the project's root: docker build -f deploy/Dockerfile -t scglib .
ARG SPARK_IMAGE=spark:4.0.1-python3
FROM ${SPARK_IMAGE}

USER root
COPY pyproject.toml README.md LICENSE NOTICE /tmp/scglib/
COPY scglib /tmp/scglib/scglib
# The last step compiles the kernels once, for every machine with this kind of processor.
RUN python3 -m pip install --no-cache-dir --upgrade pip \
 && python3 -m pip install --no-cache-dir "/tmp/scglib[delta,s3]" "pandas<3" \
 && rm -r /tmp/scglib \
 && python3 -c 'import scglib; d = [[["a", "b"], ["c"]]]; scglib.SequentialGrid((3, 3, 2), min_count=1).fit(d).score(["It is."])' \
 && chown -R spark "$(python3 -c 'import scglib; print(scglib.__path__[0])')/grid/__pycache__"
COPY jobs /opt/scglib/jobs
COPY conf /opt/scglib/conf
USER spark
