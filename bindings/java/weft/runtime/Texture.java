package weft.runtime;

/**
 * An image as a GL_TEXTURE_2D, for the commands that you queue before closing it. They may only
 * read it. Components past the image's channels are undefined.
 */
public final class Texture implements AutoCloseable {
  private final Handle handle;
  private final int name;

  Texture(long pointer, int name) {
    handle = new Handle("Texture", pointer, Native::textureFree);
    this.name = name;
  }

  public int name() {
    return handle.get(texture -> name);
  }

  /** The context that the texture came from must be current, because this adds a fence to it. */
  @Override
  public void close() {
    handle.close();
  }
}
