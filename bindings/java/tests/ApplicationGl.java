package weft.tests;

import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;

/** An EGL context that plays the application's. It is current until it is closed. */
final class ApplicationGl implements AutoCloseable {
  static {
    System.loadLibrary("application_gl");
  }

  ApplicationGl() {
    assertTrue("no EGL context", open());
  }

  @Override
  public void close() {
    leave();
  }

  // Textures are RGBA8, and buffers direct.
  static native int newTexture(int width, int height);
  static native void write(int name, int width, int height, ByteBuffer rgba);
  static native void read(int name, int width, int height, ByteBuffer rgba);
  /** A GL_TEXTURE_EXTERNAL_OES on the same pixels. */
  static native int newExternalTexture(int source);

  /** Sets much that would spoil a drawing. */
  static native void clutterState();
  /** GL's error, and then that state. */
  static native int[] state();

  /** What malloc has given out, in the whole process. */
  static native long allocatedBytes();

  private static native boolean open();
  private static native void leave();
}
