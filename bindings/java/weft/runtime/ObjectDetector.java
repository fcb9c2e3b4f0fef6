package weft.runtime;

import java.util.List;

/** Finds objects, each with a box and a class. */
public final class ObjectDetector extends DetectingTask<ObjectDetector.Result> {
  public static final class Options
      extends TaskOptions<Options, Result> implements ClassFilter<Options> {}

  public static final class Result extends TaskResult {
    private final List<Detection> detections;

    private Result(ResultReader reader) {
      super(reader);
      detections = reader.detections("detections");
    }

    public List<Detection> detections() {
      return detections;
    }
  }

  private ObjectDetector(Options options) {
    super("object_detector", options, Result::new);
  }

  public static ObjectDetector createFromOptions(Options options) {
    return new ObjectDetector(options);
  }

  public static ObjectDetector createFromFile(String path) {
    return new ObjectDetector(new Options().setModelAssetPath(path));
  }
}
