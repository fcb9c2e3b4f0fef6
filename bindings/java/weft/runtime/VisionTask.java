package weft.runtime;

import java.util.List;
import java.util.function.Function;

/**
 * A task: models from one file, with the steps that run them on pictures. Thread-safe, but it works
 * on one picture at a time. A call that fails leaves it usable.
 *
 * <p>It has a method for each {@link RunningMode}, such as detect, detectForVideo and detectAsync.
 * Timestamps are milliseconds, and each must be later than the last. The Async method returns at
 * once, and its image may then be closed. While the task is busy, one frame waits, and a newer one
 * replaces it. A frame that is replaced gets no result.
 *
 * @param <R> its result
 */
public abstract class VisionTask<R extends TaskResult> implements AutoCloseable {
  private final Teardown teardown = new Teardown(Native::taskFree);
  private final Function<ResultReader, R> read;
  private final Handle handle;

  VisionTask(String name, TaskOptions<?, R> options, Function<ResultReader, R> read) {
    this.read = read;
    handle = new Handle(name, options.newTask(name, read), teardown::free);
  }

  /**
   * Waits for the calls in progress, and until the frames that the task has taken have reached its
   * listeners. Inside a callback it does not wait.
   */
  @Override
  public void close() {
    handle.close();
    teardown.await();
  }

  /** Null in LIVE_STREAM. */
  R run(RunningMode mode, Image image, ImageProcessingOptions processing, long timestampMs) {
    float[] edges = processing.edges;
    int degrees = processing.degrees;
    return image.handle.get(picture -> {
      long result = handle.get(
          task -> Native.taskRun(task, mode.ordinal(), picture, timestampMs, edges, degrees));
      try {
        return result == 0 ? null : read.apply(new ResultReader(result, picture, timestampMs));
      } finally {
        Native.resultFree(result);
      }
    });
  }

  List<String> labels() {
    return new Fields(handle.get(Native::taskLabels)).nextList(Fields::nextString);
  }
}
