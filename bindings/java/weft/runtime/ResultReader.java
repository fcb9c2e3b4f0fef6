package weft.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;

/** Copies a borrowed weft_result into Java. A list that it lacks is read as empty. */
final class ResultReader {
  final long timestampMs;
  /** All that {@link #masks} has given. */
  final List<Image> images = new ArrayList<>();

  private final long result;
  private final long picture;

  ResultReader(long result, long picture, long timestampMs) {
    this.result = result;
    this.picture = picture;
    this.timestampMs = timestampMs;
  }

  /** For a task that has one subject at most. */
  static <T> List<T> only(List<List<T>> subjects) {
    return subjects.isEmpty() ? Collections.emptyList() : subjects.get(0);
  }

  List<Integer> ids() {
    return items("ids", i -> Native.resultId(result, "ids", i));
  }

  List<List<Landmark>> landmarks(String list) {
    return items(
        list, i -> new Fields(Native.resultLandmarks(result, list, i)).nextList(Landmark::new));
  }

  List<List<Category>> categories(String list) {
    return items(
        list, i -> new Fields(Native.resultCategories(result, list, i)).nextList(Category::new));
  }

  List<Detection> detections(String list) {
    int[] size = Native.imageSize(picture);
    return items(list,
        i -> new Detection(new Fields(Native.resultDetection(result, list, i)), size[0], size[1]));
  }

  List<float[]> floats(String list) {
    return items(list, i -> Native.resultFloats(result, list, i));
  }

  List<Image> masks(String list) {
    return items(list, i -> {
      Image mask = Image.owning(Native.resultMask(result, list, i));
      images.add(mask);
      return mask;
    });
  }

  private <T> List<T> items(String list, IntFunction<T> item) {
    return Fields.listOf(Native.resultCount(result, list), item);
  }
}
