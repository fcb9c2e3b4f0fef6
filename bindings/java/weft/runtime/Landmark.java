package weft.runtime;

import java.util.Optional;

/**
 * A point on a face, hand or body. It is in fractions of the picture from the top left corner, or
 * in metres if it is a world landmark. Immutable.
 */
public final class Landmark {
  private final float x;
  private final float y;
  private final float z;
  private final float visibility;
  private final float presence;

  Landmark(Fields fields) {
    x = fields.nextFloat();
    y = fields.nextFloat();
    z = fields.nextFloat();
    visibility = fields.nextFloat();
    presence = fields.nextFloat();
  }

  public float x() {
    return x;
  }

  public float y() {
    return y;
  }

  /** The depth, on about the scale of x. Smaller is nearer to the camera. */
  public float z() {
    return z;
  }

  /** How likely the point is to be in the picture and not hidden, if the model says. */
  public Optional<Float> visibility() {
    return ifSet(visibility);
  }

  /** How likely the point is to be in the picture, if the model says. */
  public Optional<Float> presence() {
    return ifSet(presence);
  }

  @Override
  public String toString() {
    return "(" + x + ", " + y + ", " + z + ")";
  }

  private static Optional<Float> ifSet(float value) {
    return Float.isNaN(value) ? Optional.empty() : Optional.of(value);
  }
}
