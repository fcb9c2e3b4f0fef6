package weft.runtime;

import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Puts the application's callbacks in the forms that native code calls. */
final class Callbacks {
  private static final ThreadLocal<int[]> depth = ThreadLocal.withInitial(() -> new int[1]);

  /** Whether this thread is in a callback, which a graph or a task may be waiting for. */
  static boolean areRunningHere() {
    return depth.get()[0] > 0;
  }

  /** It takes over the packet that it is given. */
  static LongConsumer observer(PacketListener listener, Failures failures) {
    return pointer -> {
      try (Packet packet = Packet.owning(pointer)) {
        call(() -> {
          listener.onPacket(packet);
          return null;
        });
      } catch (Throwable thrown) {
        throw failures.record(thrown);
      }
    };
  }

  /** It gives null for a resource that does not exist. */
  static Function<String, byte[]> reader(ResourceLoader loader) {
    return name -> {
      try {
        return call(() -> {
          try (InputStream stream = loader.open(name)) {
            return stream == null ? null : readAll(stream);
          }
        });
      } catch (FileNotFoundException | NoSuchFileException e) {
        return null;
      } catch (Throwable thrown) {
        throw Failures.describe("the resource loader", thrown);
      }
    };
  }

  /** It never throws. */
  static Runnable release(Runnable onRelease) {
    return () -> {
      if (onRelease != null)
        runOrLog("onRelease threw", onRelease);
    };
  }

  /** For a callback that has no call to fail. */
  static void runOrLog(String message, Runnable callback) {
    try {
      call(() -> {
        callback.run();
        return null;
      });
    } catch (Throwable thrown) {
      Logger.getLogger("weft").log(Level.WARNING, message, thrown);
    }
  }

  private static <T> T call(Callable<T> callback) throws Exception {
    int[] count = depth.get();
    ++count[0];
    try {
      return callback.call();
    } finally {
      --count[0];
    }
  }

  private static byte[] readAll(InputStream stream) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream(stream.available());
    byte[] chunk = new byte[64 << 10];
    for (int count; (count = stream.read(chunk)) >= 0;) all.write(chunk, 0, count);
    return all.toByteArray();
  }

  private Callbacks() {}
}
