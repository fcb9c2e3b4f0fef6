package weft.runtime;

import java.io.IOException;
import java.io.InputStream;

/** Gives a graph its models and other files. On Android, {@code getAssets()::open} is one. */
@FunctionalInterface
public interface ResourceLoader {
  /**
   * Opens the file that a graph names. Weft reads the stream and closes it. May be called on
   * several threads at once. Null and FileNotFoundException both mean that there is none.
   */
  InputStream open(String name) throws IOException;
}
