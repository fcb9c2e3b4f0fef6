package weft.runtime;

/** A class, with its score. Immutable. */
public final class Category {
  private final int index;
  private final float score;
  private final String categoryName;
  private final String displayName;

  Category(Fields fields) {
    index = fields.nextInt();
    score = fields.nextFloat();
    categoryName = fields.nextString();
    displayName = fields.nextString();
  }

  /** Its place among the model's classes, or -1 if it has none. */
  public int index() {
    return index;
  }

  public float score() {
    return score;
  }

  /** Empty if the model has no labels. */
  public String categoryName() {
    return categoryName;
  }

  /** A name to show to people. Empty if the model has none in the chosen locale. */
  public String displayName() {
    return displayName;
  }

  @Override
  public String toString() {
    return (categoryName.isEmpty() ? "class " + index : categoryName) + " " + score;
  }
}
