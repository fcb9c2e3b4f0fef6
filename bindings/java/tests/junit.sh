#!/usr/bin/env bash
# junit.sh CLASS...
#
# -Xcheck:jni reports most misuse as a warning and goes on, so any warning fails the test.
set -euo pipefail
export XDG_CACHE_HOME=$TEST_TMPDIR/cache WEFT_ENGINE_DIR=$WEFT_DOWNLOADS/engines
here=bindings/java
export LD_PRELOAD=/usr/lib/jvm/default-java/lib/libjsig.so # As docs/java.md advises, for PoCL.
[[ $1 != CameraBuffersTest ]] || LD_PRELOAD+=" gpu/testing/libandroid.so"
# The optimising compiler's allocations, and the default collector's, would hide a leak of Weft's.
java -Xcheck:jni -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.library.path="$here:$here/tests" \
  -cp "$here/weft.jar:$here/tests/tests.jar:/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar" \
  org.junit.runner.JUnitCore "${@/#/weft.tests.}" 2>&1 | tee "$TEST_TMPDIR/log"
if grep -qi warning "$TEST_TMPDIR/log"; then exit 1; fi
