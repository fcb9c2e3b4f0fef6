package weft.runtime;

/**
 * The application's OpenGL ES context, for passing textures to and from graphs. Its methods, but
 * for close(), need that context current. They leave its state as it was, and order the work by
 * fences, so no glFinish is needed. A texture's first row is the image's top.
 */
public final class GlContext implements AutoCloseable {
  private final Handle handle;

  private GlContext(long pointer) {
    handle = new Handle("GlContext", pointer, Native::glFree);
  }

  /**
   * This thread's context, which is or shares with that of {@link
   * GraphOptions#shareCurrentEglContext}.
   */
  public static GlContext fromCurrent(GraphOptions options) {
    return new GlContext(options.make(Native::glFromCurrent));
  }

  /**
   * An image over a GL_TEXTURE_2D of normalized bytes, with no copy. Its readers come after the
   * commands queued so far. Leave the texture unchanged until onRelease, which is as for {@link
   * Tensor#wrap} and has no context current.
   */
  public Image wrapTexture(
      int name, PixelFormat format, int width, int height, Runnable onRelease) {
    Runnable release = Callbacks.release(onRelease);
    return Image.owning(handle.get(
        gl -> Native.glWrapTexture(gl, Native.numberOf(format), width, height, name, release)));
  }

  /**
   * Draws a camera's GL_TEXTURE_EXTERNAL_OES into an RGBA image of the given size, on the GPU. The
   * texture may be updated again at once.
   *
   * @param transform the 16 numbers of SurfaceTexture.getTransformMatrix
   */
  public Image copyExternalTexture(int name, float[] transform, int width, int height) {
    return Image.owning(
        handle.get(gl -> Native.glCopyExternalTexture(gl, name, transform, width, height)));
  }

  /** Lends any image as a texture, and uploads it first if need be. */
  public Texture textureOf(Image image) {
    int[] name = new int[1];
    long texture =
        handle.get(gl -> image.handle.get(pixels -> Native.glTextureOf(gl, pixels, name)));
    return new Texture(texture, name[0]);
  }

  @Override
  public void close() {
    handle.close();
  }
}
