package weft.runtime;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * The C API, with pointers as longs and statuses as exceptions. This is the only class that native
 * code knows by name, so a shrinker may rename the others.
 */
final class Native {
  static {
    System.loadLibrary("weft_jni");
  }

  /** Throws here, and not in the next call, if the library is missing. */
  static void load() {}

  // Java's enums have the order of C's constants. These two are for those that C counts from 1.

  static int numberOf(Enum<?> constant) {
    return constant.ordinal() + 1;
  }

  static <T> T constantOf(T[] constants, int number) {
    return constants[number - 1];
  }

  static long microseconds(Duration timeout) {
    if (timeout.isNegative())
      return 0;
    if (timeout.getSeconds() >= Long.MAX_VALUE / 1_000_000)
      return Long.MAX_VALUE;
    return timeout.getSeconds() * 1_000_000 + (timeout.getNano() + 999) / 1000;
  }

  static WeftException invalid(String message) {
    return new WeftException(WeftException.Code.INVALID_ARGUMENT, message);
  }

  /** Of a borrowed status. */
  static WeftException failureOf(long status) {
    return (WeftException) exceptionOf(statusCode(status), statusMessage(status));
  }

  /** Stream names have no spaces, so native code joins them with one after each. */
  static List<String> listOf(String names) {
    if (names.isEmpty())
      return Collections.emptyList();
    return Collections.unmodifiableList(Arrays.asList(names.split(" ")));
  }

  // For native code to call. JNI's own strings are not quite UTF-8.

  private static byte[] encode(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static String decode(byte[] bytes) {
    return new String(bytes, StandardCharsets.UTF_8);
  }

  private static Throwable exceptionOf(int code, String message) {
    return new WeftException(constantOf(WeftException.Code.values(), code), message);
  }

  private static long statusOf(Throwable thrown) {
    WeftException failure = thrown instanceof WeftException
        ? (WeftException) thrown
        : Failures.describe("a callback", thrown);
    return statusNew(numberOf(failure.code()), failure.getMessage());
  }

  private static native long statusNew(int code, String message);

  // jni/tensors.cc

  static native long tensorWrap(
      int type, long[] shape, ByteBuffer memory, int rowStride, Runnable release);
  static native long tensorCopy(int type, long[] shape, ByteBuffer memory, int rowStride);
  static native int tensorType(long tensor);
  static native long[] tensorShape(long tensor);
  static native ByteBuffer tensorData(long tensor);
  static native void tensorFree(long tensor);

  static native long imageWrap(int format, int type, int width, int height, ByteBuffer memory,
      int rowStride, Runnable release);
  static native long imageCopy(
      int format, int type, int width, int height, ByteBuffer memory, int rowStride);
  static native long imageWrapYuv(int width, int height, ByteBuffer y, ByteBuffer u, ByteBuffer v,
      long[] strides, int colors, Runnable release);
  static native long imageCopyYuv(
      int width, int height, ByteBuffer y, ByteBuffer u, ByteBuffer v, long[] strides, int colors);
  static native int[] imageSize(long image);
  static native int[] imageFormatAndType(long image);
  static native ByteBuffer imagePixels(long image);
  static native int imageRowStride(long image);
  static native long imageClone(long image);
  static native void imageFree(long image);

  static native long glFromCurrent(long options);
  static native long glWrapTexture(
      long gl, int format, int width, int height, int name, Runnable release);
  static native long glCopyExternalTexture(
      long gl, int name, float[] transform, int width, int height);
  static native long glTextureOf(long gl, long image, int[] nameOut);
  static native void glFree(long gl);
  static native void textureFree(long texture);

  // jni/hardware_buffers.cc. Only fenceClose closes a fence; the others duplicate theirs.

  static native void fenceClose(int fence);
  static native long hardwareBuffersNew(long options);
  static native void hardwareBuffersFree(long buffers);
  static native long hardwareWrapImage(
      long buffers, Object buffer, int colors, int ready, Runnable release);
  static native long hardwareWrapTensor(
      long buffers, Object buffer, int type, long[] shape, int ready, Runnable release);
  static native long hardwareViewOfImage(long image, long buffers);
  static native long hardwareViewOfTensor(long tensor, long buffers);
  static native Object hardwareViewBuffer(long view);
  static native int hardwareViewTakeReady(long view);
  static native void hardwareViewSetDone(long view, int done);
  static native void hardwareViewFree(long view);

  // jni/packets.cc

  static native long packetOfBoolean(boolean value);
  static native long packetOfInt(int value);
  static native long packetOfLong(long value);
  static native long packetOfUnsignedLong(long value);
  static native long packetOfFloat(float value);
  static native long packetOfDouble(double value);
  static native long packetOfBytes(byte[] bytes);
  static native long packetOfFloats(float[] values);
  static native long packetOfProto(String type, byte[] message);
  static native long packetOfProtos(String type, byte[][] messages);
  static native long packetOfTensor(long tensor);
  static native long packetOfTensors(long[] tensors);
  static native long packetOfImage(long image);
  static native long packetClone(long packet);

  static native int packetKind(long packet);
  static native long packetTimestamp(long packet);
  static native boolean packetBoolean(long packet);
  static native int packetInt(long packet);
  static native long packetLong(long packet);
  static native long packetUnsignedLong(long packet);
  static native float packetFloat(long packet);
  static native double packetDouble(long packet);
  static native byte[] packetBytes(long packet);
  static native float[] packetFloats(long packet);
  static native byte[] packetProto(long packet);
  static native String packetProtoType(long packet);
  static native long packetTensor(long packet);
  static native long packetImage(long packet);
  static native long packetCount(long packet);
  static native long packetItem(long packet, long index);
  static native void packetFree(long packet);

  static native long mapNew();
  static native void mapSet(long map, String name, long packet);
  static native long mapGet(long map, String name);
  static native void mapFree(long map);

  // jni/graphs.cc

  static native long optionsNew();
  static native void optionsSetThreads(long options, int threads);
  static native void optionsSetGpu(long options, int api);
  static native void optionsSetGpuDevice(long options, int device);
  static native void optionsShareCurrentEglContext(long options);
  static native void optionsSetLossless(long options, boolean lossless);
  static native void optionsSetResourceRoot(long options, String folder);
  static native void optionsSetResourceLoader(long options, Function<String, byte[]> reader);
  static native void optionsFree(long options);

  static native long graphFromText(byte[] text, long options);
  static native long graphFromBytes(byte[] config, long options);
  static native String graphInputs(long graph);
  static native String graphOutputs(long graph);
  static native void graphObserve(long graph, String stream, boolean bounds, LongConsumer observer);
  static native long graphAddPoller(long graph, String stream, boolean bounds);
  static native void graphStart(long graph, long sidePackets);
  static native void graphAddPacket(
      long graph, String stream, long packet, long timestamp, long timeout);
  static native void graphSetBound(long graph, String stream, long bound);
  static native long graphProcess(long graph, long timestamp, long inputs, long timeout);
  static native void graphSetNodeOption(
      long graph, String node, String field, String value, long timestamp);
  static native void graphCloseInput(long graph, String stream);
  static native void graphCloseAll(long graph);
  static native void graphWaitUntilIdle(long graph, long timeout);
  static native void graphWaitUntilDone(long graph, long timeout);
  static native void graphCancel(long graph);
  static native String graphDiagnose(long graph);
  static native long graphSidePacket(long graph, String name);
  static native void graphFree(long graph);

  /** 0 at the end of the stream. */
  static native long pollerNext(long poller, long timeout);
  static native void pollerSetLimit(long poller, int packets, int whenFull);
  static native void pollerFree(long poller);

  // jni/tasks.cc, which an Android archive may lack. Each byte[] is for Fields to read.

  static native long taskOptionsNew(String task);
  static native void taskOptionsSet(long options, String name, String value);
  static native void taskOptionsSetRunningMode(long options, int mode);
  /** The listener borrows an error, a result and a frame, which a timestamp follows. */
  static native void taskOptionsSetCallback(long options, Function<long[], Void> listener);
  static native void taskOptionsFree(long options);
  private static native int statusCode(long status);
  private static native String statusMessage(long status);

  static native long taskFromFile(String path, long taskOptions, long options);
  static native long taskFromBytes(ByteBuffer file, long taskOptions, long options);
  static native byte[] taskLabels(long task);
  /** 0 in live stream mode. The region has four edges or none. */
  static native long taskRun(
      long task, int mode, long image, long timestampMs, float[] region, int degrees);
  static native void taskFree(long task);

  static native int resultCount(long result, String list);
  static native int resultId(long result, String list, long index);
  static native byte[] resultLandmarks(long result, String list, long index);
  static native byte[] resultCategories(long result, String list, long index);
  static native byte[] resultDetection(long result, String list, long index);
  static native float[] resultFloats(long result, String list, long index);
  static native long resultMask(long result, String list, long index);
  static native void resultFree(long result);
  static native double cosineSimilarity(float[] one, float[] other);

  private Native() {}
}
