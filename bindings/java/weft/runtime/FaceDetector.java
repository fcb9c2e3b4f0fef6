package weft.runtime;

import java.util.List;

/** Finds faces, each with a box and six keypoints. */
public final class FaceDetector extends DetectingTask<FaceDetector.Result> {
  public static final class Options extends TaskOptions<Options, Result> {
    public Options setMinDetectionConfidence(float threshold) {
      return set("min_detection_confidence", threshold);
    }

    /** Boxes that overlap by more than this are merged. */
    public Options setMinSuppressionThreshold(float threshold) {
      return set("min_suppression_threshold", threshold);
    }
  }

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

  private FaceDetector(Options options) {
    super("face_detector", options, Result::new);
  }

  public static FaceDetector createFromOptions(Options options) {
    return new FaceDetector(options);
  }

  public static FaceDetector createFromFile(String path) {
    return new FaceDetector(new Options().setModelAssetPath(path));
  }
}
