package weft.runtime;

import java.util.concurrent.atomic.AtomicReference;

/** Carries what a graph's listener threw past native code, which keeps only a code and a text. */
final class Failures {
  private final AtomicReference<WeftException> first = new AtomicReference<>();

  /** What native code makes a status of. */
  static WeftException describe(String callback, Throwable thrown) {
    WeftException.Code code = thrown instanceof WeftException ? ((WeftException) thrown).code()
                                                              : WeftException.Code.UNKNOWN;
    WeftException failure =
        new WeftException(code, (callback + " threw " + thrown).replace('\0', ' '));
    failure.initCause(thrown);
    return failure;
  }

  WeftException record(Throwable thrown) {
    WeftException failure = describe("a listener", thrown);
    first.compareAndSet(null, failure);
    return failure;
  }

  void clear() {
    first.set(null);
  }

  /** Gives {@code error} its cause, if it is the report of a listener's failure. */
  WeftException explain(WeftException error) {
    WeftException failure = first.get();
    if (failure != null && error.getMessage().contains(failure.getMessage())) {
      error.initCause(failure.getCause());
    }
    return error;
  }
}
