package weft.runtime;

import java.util.List;

/** Describes a picture as a vector, which is near to those of similar pictures. */
public final class ImageEmbedder extends VisionTask<ImageEmbedder.Result> {
  public static final class Options extends TaskOptions<Options, Result> {
    /** Whether to scale each embedding to a length of 1. */
    public Options setL2Normalize(boolean on) {
      return set("l2_normalize", on);
    }

    /** Whether to multiply each value by 128, and round it to one from -128 to 127. */
    public Options setQuantize(boolean on) {
      return set("quantize", on);
    }
  }

  public static final class Result extends TaskResult {
    private final List<float[]> embeddings;

    private Result(ResultReader reader) {
      super(reader);
      embeddings = reader.floats("embeddings");
    }

    /** A copy of the vector for each of the model's outputs. */
    public List<float[]> embeddings() {
      return copiesOf(embeddings);
    }
  }

  private ImageEmbedder(Options options) {
    super("image_embedder", options, Result::new);
  }

  public static ImageEmbedder createFromOptions(Options options) {
    return new ImageEmbedder(options);
  }

  public static ImageEmbedder createFromFile(String path) {
    return new ImageEmbedder(new Options().setModelAssetPath(path));
  }

  public Result embed(Image picture) {
    return embed(picture, ImageProcessingOptions.DEFAULT);
  }

  public Result embed(Image picture, ImageProcessingOptions processing) {
    return run(RunningMode.IMAGE, picture, processing, 0);
  }

  public Result embedForVideo(Image frame, long timestampMs) {
    return embedForVideo(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public Result embedForVideo(Image frame, ImageProcessingOptions processing, long timestampMs) {
    return run(RunningMode.VIDEO, frame, processing, timestampMs);
  }

  public void embedAsync(Image frame, long timestampMs) {
    embedAsync(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public void embedAsync(Image frame, ImageProcessingOptions processing, long timestampMs) {
    run(RunningMode.LIVE_STREAM, frame, processing, timestampMs);
  }

  /** From -1 to 1. Throws if the two differ in length, or if one is all zeros. */
  public static double cosineSimilarity(float[] one, float[] other) {
    return Native.cosineSimilarity(one, other);
  }
}
