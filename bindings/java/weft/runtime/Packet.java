package weft.runtime;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * A value that passes through a graph. Immutable and thread-safe. A graph shares the packets that
 * it is given, so you may close yours at once.
 *
 * <p>Each {@code as} method throws a WeftException on a packet of another kind. The tensors and
 * images that they give are closed with the packet.
 */
public final class Packet implements AutoCloseable {
  /** What a packet holds. */
  public enum Kind {
    /** A C++ type, which Java can only pass on. */
    OTHER,
    EMPTY,
    BOOLEAN,
    INT,
    LONG,
    UNSIGNED_LONG,
    FLOAT,
    DOUBLE,
    /** Text or other bytes. */
    STRING,
    FLOATS,
    PROTO,
    PROTOS,
    TENSOR,
    TENSORS,
    IMAGE
  }

  final Handle handle;

  Packet(Handle handle) {
    this.handle = handle;
  }

  static Packet owning(long pointer) {
    return new Packet(new Handle("Packet", pointer, Native::packetFree));
  }

  public static Packet ofBoolean(boolean value) {
    return Packet.owning(Native.packetOfBoolean(value));
  }

  public static Packet ofInt(int value) {
    return Packet.owning(Native.packetOfInt(value));
  }

  public static Packet ofLong(long value) {
    return Packet.owning(Native.packetOfLong(value));
  }

  /** A uint64_t with the same bits. */
  public static Packet ofUnsignedLong(long value) {
    return Packet.owning(Native.packetOfUnsignedLong(value));
  }

  public static Packet ofFloat(float value) {
    return Packet.owning(Native.packetOfFloat(value));
  }

  public static Packet ofDouble(double value) {
    return Packet.owning(Native.packetOfDouble(value));
  }

  /** A std::string in UTF-8. */
  public static Packet ofString(String text) {
    return ofBytes(text.getBytes(StandardCharsets.UTF_8));
  }

  /** A std::string. */
  public static Packet ofBytes(byte[] bytes) {
    return Packet.owning(Native.packetOfBytes(bytes));
  }

  public static Packet ofFloats(float... values) {
    return Packet.owning(Native.packetOfFloats(values));
  }

  /** A serialized result message. {@code type} is a full name, such as "mediapipe.Detection". */
  public static Packet ofProto(String type, byte[] message) {
    return Packet.owning(Native.packetOfProto(type, message));
  }

  public static Packet ofProtos(String type, List<byte[]> messages) {
    return Packet.owning(Native.packetOfProtos(type, messages.toArray(new byte[0][])));
  }

  /** As {@link Tensor#wrap}, with no padding and no onRelease. */
  public static Packet ofTensor(ByteBuffer buffer, ElementType type, long[] shape) {
    try (Tensor tensor = Tensor.wrap(buffer, type, shape, 0, null)) {
      return ofTensor(tensor);
    }
  }

  /** Shares the tensor, which you still close. */
  public static Packet ofTensor(Tensor tensor) {
    return Packet.owning(tensor.handle.get(Native::packetOfTensor));
  }

  public static Packet ofTensors(List<Tensor> tensors) {
    List<Handle> held = new ArrayList<>();
    try {
      Tensor[] all = tensors.toArray(new Tensor[0]);
      long[] pointers = new long[all.length];
      for (int i = 0; i < all.length; ++i) {
        pointers[i] = all[i].handle.acquire();
        held.add(all[i].handle);
      }
      return Packet.owning(Native.packetOfTensors(pointers));
    } finally {
      held.forEach(Handle::release);
    }
  }

  /** As {@link Image#wrap}, with a byte for each channel and no onRelease. */
  public static Packet ofImage(
      ByteBuffer buffer, PixelFormat format, int width, int height, int rowStride) {
    try (Image image =
             Image.wrap(buffer, format, ElementType.UINT8, width, height, rowStride, null)) {
      return ofImage(image);
    }
  }

  /** Shares the image, which you still close. */
  public static Packet ofImage(Image image) {
    return Packet.owning(image.handle.get(Native::packetOfImage));
  }

  /** Another packet with the same value and timestamp, which lasts until you close it. */
  public Packet retain() {
    return Packet.owning(handle.get(Native::packetClone));
  }

  public Kind kind() {
    return Kind.values()[handle.get(Native::packetKind)];
  }

  /** Whether it only says that a stream has nothing at its timestamp. */
  public boolean isEmpty() {
    return kind() == Kind.EMPTY;
  }

  /** In microseconds. Long.MIN_VALUE unless the packet came from a stream. */
  public long timestamp() {
    return handle.get(Native::packetTimestamp);
  }

  public boolean asBoolean() {
    return handle.get(Native::packetBoolean);
  }

  public int asInt() {
    return handle.get(Native::packetInt);
  }

  public long asLong() {
    return handle.get(Native::packetLong);
  }

  public long asUnsignedLong() {
    return handle.get(Native::packetUnsignedLong);
  }

  public float asFloat() {
    return handle.get(Native::packetFloat);
  }

  public double asDouble() {
    return handle.get(Native::packetDouble);
  }

  public String asString() {
    return new String(asBytes(), StandardCharsets.UTF_8);
  }

  public byte[] asBytes() {
    return handle.get(Native::packetBytes);
  }

  public float[] asFloats() {
    return handle.get(Native::packetFloats);
  }

  /** The full name of the message, or of the messages in a list. */
  public String protoType() {
    return handle.get(Native::packetProtoType);
  }

  /** Serialized, for the parseFrom of your generated class. */
  public byte[] asProto() {
    return handle.get(Native::packetProto);
  }

  public List<byte[]> asProtos() {
    return items(
        Kind.PROTOS, index -> handle.get(list -> withItem(list, index, Native::packetProto)));
  }

  /** An image is a tensor too, of shape [height, width, channels]. */
  public Tensor asTensor() {
    return newTensor(Native::packetTensor);
  }

  public List<Tensor> asTensors() {
    return items(
        Kind.TENSORS, index -> newTensor(list -> withItem(list, index, Native::packetTensor)));
  }

  /** A tensor of shape [height, width, 1, 3 or 4] is an image too. */
  public Image asImage() {
    return new Image(handle.newPart("Image", Native::packetImage, Native::imageFree));
  }

  @Override
  public void close() {
    handle.close();
  }

  private Tensor newTensor(LongFunction<Long> make) {
    return new Tensor(handle.newPart("Tensor", make, Native::tensorFree));
  }

  private <T> List<T> items(Kind expected, LongFunction<T> item) {
    if (kind() != expected) {
      throw Native.invalid("expected " + expected + ", but the packet holds " + kind());
    }
    List<T> items = new ArrayList<>();
    for (long i = 0, count = handle.get(Native::packetCount); i < count; ++i)
      items.add(item.apply(i));
    return items;
  }

  private static <T> T withItem(long list, long index, LongFunction<T> read) {
    long item = Native.packetItem(list, index);
    try {
      return read.apply(item);
    } finally {
      Native.packetFree(item);
    }
  }
}
