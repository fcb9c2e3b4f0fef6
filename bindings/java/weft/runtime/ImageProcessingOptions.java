package weft.runtime;

/** How a task looks at one picture. Results still refer to the picture as given. Immutable. */
public final class ImageProcessingOptions {
  /** All of the picture, as it is. */
  public static final ImageProcessingOptions DEFAULT = new ImageProcessingOptions(new float[0], 0);

  final float[] edges;
  final int degrees;

  private ImageProcessingOptions(float[] edges, int degrees) {
    this.edges = edges;
    this.degrees = degrees;
  }

  /** The clockwise turn that makes the picture upright: a multiple of 90. */
  public ImageProcessingOptions withRotationDegrees(int degrees) {
    return new ImageProcessingOptions(edges, degrees);
  }

  /** The part to look at, in fractions of the picture. For the classifier and the embedder. */
  public ImageProcessingOptions withRegionOfInterest(Rect region) {
    return new ImageProcessingOptions(
        new float[] {region.left, region.top, region.right, region.bottom}, degrees);
  }
}
