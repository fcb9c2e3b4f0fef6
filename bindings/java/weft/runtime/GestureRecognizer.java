package weft.runtime;

import java.util.List;

/** Finds hands as {@link HandLandmarker} does, and names the gesture of each. */
public final class GestureRecognizer extends VisionTask<GestureRecognizer.Result> {
  public static final class ClassifierOptions
      extends NamedOptions<ClassifierOptions> implements ClassFilter<ClassifierOptions> {}

  public static final class Options extends HandOptions<Options, Result> {
    /** Which of the built-in gestures count. */
    public Options setCannedGesturesClassifierOptions(ClassifierOptions options) {
      return setNested("canned_gestures_classifier_options", options);
    }

    /** Which of the bundle's custom gestures count. */
    public Options setCustomGesturesClassifierOptions(ClassifierOptions options) {
      return setNested("custom_gestures_classifier_options", options);
    }
  }

  public static final class Result extends HandLandmarker.Result {
    private final List<List<Category>> gestures;

    private Result(ResultReader reader) {
      super(reader);
      gestures = reader.categories("gestures");
    }

    /** For each hand, its best gesture. */
    public List<List<Category>> gestures() {
      return gestures;
    }
  }

  private GestureRecognizer(Options options) {
    super("gesture_recognizer", options, Result::new);
  }

  public static GestureRecognizer createFromOptions(Options options) {
    return new GestureRecognizer(options);
  }

  public static GestureRecognizer createFromFile(String path) {
    return new GestureRecognizer(new Options().setModelAssetPath(path));
  }

  public Result recognize(Image picture) {
    return recognize(picture, ImageProcessingOptions.DEFAULT);
  }

  public Result recognize(Image picture, ImageProcessingOptions processing) {
    return run(RunningMode.IMAGE, picture, processing, 0);
  }

  public Result recognizeForVideo(Image frame, long timestampMs) {
    return recognizeForVideo(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public Result recognizeForVideo(
      Image frame, ImageProcessingOptions processing, long timestampMs) {
    return run(RunningMode.VIDEO, frame, processing, timestampMs);
  }

  public void recognizeAsync(Image frame, long timestampMs) {
    recognizeAsync(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public void recognizeAsync(Image frame, ImageProcessingOptions processing, long timestampMs) {
    run(RunningMode.LIVE_STREAM, frame, processing, timestampMs);
  }
}
