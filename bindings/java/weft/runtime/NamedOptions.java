package weft.runtime;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Options, kept as the texts that the C API takes. They are checked when a task is created.
 *
 * @param <O> the class itself, which each setter returns
 */
public abstract class NamedOptions<O> {
  private final Map<String, String> values = new HashMap<>();

  NamedOptions() {}

  /** Sets an option by its name in Python. The texts are as for {@code weft run --side}. */
  public O setOption(String name, String value) {
    return change(() -> values.put(name, value));
  }

  O set(String name, Object value) {
    return setOption(name, value.toString());
  }

  /** Replaces all the options within {@code name}. */
  O setNested(String name, NamedOptions<?> nested) {
    Map<String, String> inner = nested.values();
    return change(() -> {
      values.keySet().removeIf(key -> key.startsWith(name + "."));
      inner.forEach((key, value) -> values.put(name + "." + key, value));
    });
  }

  synchronized Map<String, String> values() {
    return new HashMap<>(values);
  }

  @SuppressWarnings("unchecked")
  synchronized O change(Runnable change) {
    change.run();
    return (O) this;
  }

  // Protobuf's text format, so that a text may hold any character.

  static String quoted(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c < ' ' || c == '"' || c == '\\') {
        quoted.append(String.format("\\%03o", (int) c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }

  static String quoted(List<String> texts) {
    return texts.stream().map(NamedOptions::quoted).collect(Collectors.joining(",", "[", "]"));
  }
}
