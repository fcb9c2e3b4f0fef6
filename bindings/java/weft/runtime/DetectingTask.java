package weft.runtime;

import java.util.function.Function;

/**
 * A task whose verb is detect.
 *
 * @param <R> its result
 */
public abstract class DetectingTask<R extends TaskResult> extends VisionTask<R> {
  DetectingTask(String name, TaskOptions<?, R> options, Function<ResultReader, R> read) {
    super(name, options, read);
  }

  public R detect(Image picture) {
    return detect(picture, ImageProcessingOptions.DEFAULT);
  }

  public R detect(Image picture, ImageProcessingOptions processing) {
    return run(RunningMode.IMAGE, picture, processing, 0);
  }

  public R detectForVideo(Image frame, long timestampMs) {
    return detectForVideo(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public R detectForVideo(Image frame, ImageProcessingOptions processing, long timestampMs) {
    return run(RunningMode.VIDEO, frame, processing, timestampMs);
  }

  public void detectAsync(Image frame, long timestampMs) {
    detectAsync(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public void detectAsync(Image frame, ImageProcessingOptions processing, long timestampMs) {
    run(RunningMode.LIVE_STREAM, frame, processing, timestampMs);
  }
}
