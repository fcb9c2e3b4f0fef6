package weft.runtime;

import java.util.List;

/** One thing that was found in a picture. Immutable. */
public final class Detection {
  /** In fractions of the picture, from its top left corner. */
  public static final class Keypoint {
    private final float x;
    private final float y;

    private Keypoint(Fields fields) {
      x = fields.nextFloat();
      y = fields.nextFloat();
    }

    public float x() {
      return x;
    }

    public float y() {
      return y;
    }
  }

  private final Rect boundingBox;
  private final List<Category> categories;
  private final List<Keypoint> keypoints;

  Detection(Fields fields, int width, int height) {
    boundingBox = new Rect(fields.nextFloat() * width, fields.nextFloat() * height,
        fields.nextFloat() * width, fields.nextFloat() * height);
    categories = fields.nextList(Category::new);
    keypoints = fields.nextList(Keypoint::new);
  }

  /** In pixels. */
  public Rect boundingBox() {
    return boundingBox;
  }

  public List<Category> categories() {
    return categories;
  }

  /** A face has six, and an object has none. */
  public List<Keypoint> keypoints() {
    return keypoints;
  }

  @Override
  public String toString() {
    return categories + " at " + boundingBox;
  }
}
