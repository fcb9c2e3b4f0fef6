package weft.runtime;

/** An upright rectangle, with fields as in Android's RectF. Immutable. */
public final class Rect {
  public final float left;
  public final float top;
  public final float right;
  public final float bottom;

  public Rect(float left, float top, float right, float bottom) {
    this.left = left;
    this.top = top;
    this.right = right;
    this.bottom = bottom;
  }

  public float width() {
    return right - left;
  }

  public float height() {
    return bottom - top;
  }

  @Override
  public String toString() {
    return "(" + left + ", " + top + ") to (" + right + ", " + bottom + ")";
  }
}
