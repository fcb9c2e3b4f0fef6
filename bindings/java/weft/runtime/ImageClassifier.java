package weft.runtime;

import java.util.List;

/** Says what a picture shows. */
public final class ImageClassifier extends VisionTask<ImageClassifier.Result> {
  public static final class Options
      extends TaskOptions<Options, Result> implements ClassFilter<Options> {}

  public static final class Result extends TaskResult {
    private final List<List<Category>> classifications;

    private Result(ResultReader reader) {
      super(reader);
      classifications = reader.categories("classes");
    }

    /** For each of the model's outputs, its classes by falling score. */
    public List<List<Category>> classifications() {
      return classifications;
    }
  }

  private ImageClassifier(Options options) {
    super("image_classifier", options, Result::new);
  }

  public static ImageClassifier createFromOptions(Options options) {
    return new ImageClassifier(options);
  }

  public static ImageClassifier createFromFile(String path) {
    return new ImageClassifier(new Options().setModelAssetPath(path));
  }

  public Result classify(Image picture) {
    return classify(picture, ImageProcessingOptions.DEFAULT);
  }

  public Result classify(Image picture, ImageProcessingOptions processing) {
    return run(RunningMode.IMAGE, picture, processing, 0);
  }

  public Result classifyForVideo(Image frame, long timestampMs) {
    return classifyForVideo(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public Result classifyForVideo(Image frame, ImageProcessingOptions processing, long timestampMs) {
    return run(RunningMode.VIDEO, frame, processing, timestampMs);
  }

  public void classifyAsync(Image frame, long timestampMs) {
    classifyAsync(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public void classifyAsync(Image frame, ImageProcessingOptions processing, long timestampMs) {
    run(RunningMode.LIVE_STREAM, frame, processing, timestampMs);
  }
}
