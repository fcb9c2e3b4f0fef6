package weft.runtime;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** Passes the calls of a weft_task_callback on to the application's listeners. It never throws. */
final class LiveResults<R extends TaskResult> implements Function<long[], Void> {
  private final Function<ResultReader, R> read;
  private final BiConsumer<? super R, Image> onResult;
  private final Consumer<? super WeftException> onError; // It may be null.

  LiveResults(Function<ResultReader, R> read, BiConsumer<? super R, Image> onResult,
      Consumer<? super WeftException> onError) {
    this.read = read;
    this.onResult = onResult;
    this.onError = onError;
  }

  @Override
  public Void apply(long[] arguments) {
    Callbacks.runOrLog("a frame of a live task failed",
        () -> deliver(arguments[0], arguments[1], arguments[2], arguments[3]));
    return null;
  }

  private void deliver(long error, long result, long picture, long timestampMs) {
    if (error != 0) {
      report(Native.failureOf(error));
      return;
    }
    ResultReader reader = new ResultReader(result, picture, timestampMs);
    try (Image frame = Image.owning(Native.imageClone(picture))) {
      onResult.accept(read.apply(reader), frame);
    } catch (Throwable thrown) {
      report(Failures.describe("a listener", thrown));
    } finally {
      reader.images.forEach(Image::close);
    }
  }

  private void report(WeftException failure) {
    if (onError == null)
      throw failure;
    onError.accept(failure);
  }
}
