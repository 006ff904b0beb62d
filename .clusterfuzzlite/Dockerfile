FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY . $SRC/assay
WORKDIR $SRC/assay
RUN ci/install build oss-fuzz
COPY .clusterfuzzlite/build.sh $SRC/
