package weft.runtime;

import java.util.List;

/** Finds 478 landmarks on each face, and can describe its expression and its pose. */
public final class FaceLandmarker extends DetectingTask<FaceLandmarker.Result> {
  public static final class Options extends TaskOptions<Options, Result> {
    public Options setNumFaces(int most) {
      return set("num_faces", most);
    }

    public Options setMinFaceDetectionConfidence(float threshold) {
      return set("min_face_detection_confidence", threshold);
    }

    public Options setMinFacePresenceConfidence(float threshold) {
      return set("min_face_presence_confidence", threshold);
    }

    /** A detected subject is a tracked one if their regions overlap by more than this. */
    public Options setMinTrackingConfidence(float threshold) {
      return set("min_tracking_confidence", threshold);
    }

    public Options setOutputFaceBlendshapes(boolean on) {
      return set("output_face_blendshapes", on);
    }

    public Options setOutputFacialTransformationMatrixes(boolean on) {
      return set("output_facial_transformation_matrixes", on);
    }

    /** By default, a video is smoothed only if the task looks for one face. */
    public Options setSmoothLandmarks(boolean on) {
      return set("smooth_landmarks", on);
    }
  }

  public static final class Result extends TaskResult {
    private final List<Integer> ids;
    private final List<List<Landmark>> faceLandmarks;
    private final List<List<Category>> faceBlendshapes;
    private final List<float[]> facialTransformationMatrixes;

    private Result(ResultReader reader) {
      super(reader);
      ids = reader.ids();
      faceLandmarks = reader.landmarks("landmarks");
      faceBlendshapes = reader.categories("blendshapes");
      facialTransformationMatrixes = reader.floats("matrices");
    }

    /** Each stays with its subject through a video. */
    public List<Integer> ids() {
      return ids;
    }

    public List<List<Landmark>> faceLandmarks() {
      return faceLandmarks;
    }

    public List<List<Category>> faceBlendshapes() {
      return faceBlendshapes;
    }

    /** Copies of the 4 by 4 matrices, row by row and in centimetres. */
    public List<float[]> facialTransformationMatrixes() {
      return copiesOf(facialTransformationMatrixes);
    }
  }

  private FaceLandmarker(Options options) {
    super("face_landmarker", options, Result::new);
  }

  public static FaceLandmarker createFromOptions(Options options) {
    return new FaceLandmarker(options);
  }

  public static FaceLandmarker createFromFile(String path) {
    return new FaceLandmarker(new Options().setModelAssetPath(path));
  }
}
