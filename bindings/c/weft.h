// Weft's C API, for C99, C++ and bindings to other languages. docs/c-api.md has an example.
//
// Errors. A call that can fail returns a weft_status*: null on success, and otherwise an error that
// the caller frees. Outputs, which come last, are set only on success. A null argument is an error
// unless its comment allows it; a pointer to no bytes or items may always be null.
//
// Ownership. A handle or string that arrives through a non-const output is the caller's to free. A
// const one is borrowed, and lasts as long as the handle it came from. No call takes over a handle
// that it is passed, and handles may be freed in any order. Every free function accepts null.
//
// Threads. Packets, tensors, images and results never change, and any thread may use them. Options
// and maps may be read by several threads at once, but not while one changes them. No handle may be
// freed while a call is using it, except as weft_graph_free and weft_task_free allow. A callback
// must return: it may not throw or jump out.
//
// Compatibility. Functions and constants are only ever added, so expect codes, types and kinds that
// this header lacks. A struct whose fields are shown never changes.

#ifndef WEFT_BINDINGS_C_WEFT_H_
#define WEFT_BINDINGS_C_WEFT_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using)

typedef struct weft_status weft_status;
typedef struct weft_tensor weft_tensor;
typedef struct weft_image weft_image;
typedef struct weft_packet weft_packet;
typedef struct weft_packet_map weft_packet_map;
typedef struct weft_options weft_options;
typedef struct weft_graph weft_graph;
typedef struct weft_poller weft_poller;
typedef struct weft_gl weft_gl;
typedef struct weft_texture weft_texture;
typedef struct weft_hardware_buffers weft_hardware_buffers;
typedef struct weft_hardware_view weft_hardware_view;
typedef struct weft_task_options weft_task_options;
typedef struct weft_task weft_task;
typedef struct weft_result weft_result;

// Says that Weft is done with `user_data`, and with any memory that was lent along with it. Called
// exactly once, on any thread, and also if the call that took it fails. Of this API it may call
// only the free functions. May be null.
typedef void (*weft_release)(void* user_data);

// Timestamps and timeouts are microseconds. A wait that times out returns WEFT_DEADLINE_EXCEEDED,
// with the graph's diagnosis as its message, and the run goes on. A timeout of 0 or less never
// waits.
#define WEFT_FOREVER INT64_MAX
// A stream's only packet may be at one of these.
#define WEFT_PRE_STREAM (INT64_MIN + 2)
#define WEFT_POST_STREAM (INT64_MAX - 2)

// --- The library.

// The version of the library that is loaded, such as "1.2.0".
const char* weft_version(void);
// Loads a shared library of calculators, which is never unloaded. Graphs made afterwards can use
// them. No other thread may make a graph or parse a message meanwhile.
weft_status* weft_load_plugin(const char* path);
// Frees a string that a call returned through a char**.
void weft_string_free(char* string);

// --- Statuses.

typedef int32_t weft_code;
enum {
  WEFT_OK = 0,
  WEFT_CANCELLED = 1,
  WEFT_UNKNOWN = 2,
  WEFT_INVALID_ARGUMENT = 3,
  WEFT_DEADLINE_EXCEEDED = 4,
  WEFT_NOT_FOUND = 5,
  WEFT_ALREADY_EXISTS = 6,
  WEFT_PERMISSION_DENIED = 7,
  WEFT_RESOURCE_EXHAUSTED = 8,
  WEFT_FAILED_PRECONDITION = 9,
  WEFT_ABORTED = 10,
  WEFT_OUT_OF_RANGE = 11,
  WEFT_UNIMPLEMENTED = 12,
  WEFT_INTERNAL = 13,
  WEFT_UNAVAILABLE = 14,
  WEFT_DATA_LOSS = 15,
  WEFT_UNAUTHENTICATED = 16
};

// For a callback to return. WEFT_OK gives null. `message` is copied, and may be null.
weft_status* weft_status_new(weft_code code, const char* message);
// For a null status, these two give WEFT_OK and "".
weft_code weft_status_code(const weft_status* status);
const char* weft_status_message(const weft_status* status);
void weft_status_free(weft_status* status);

// --- Tensors.

typedef int32_t weft_element_type;
enum {
  WEFT_FLOAT16 = 1,
  WEFT_FLOAT32 = 2,
  WEFT_UINT8 = 3,
  WEFT_INT8 = 4,
  WEFT_INT32 = 5,
  WEFT_INT64 = 6,
  WEFT_CHAR = 7,
  WEFT_BOOL = 8,  // One byte, 0 or 1.
  WEFT_FLOAT64 = 9,
  WEFT_INT16 = 10,
  WEFT_UINT16 = 11,
  WEFT_UINT32 = 12,
  WEFT_UINT64 = 13
};

// A tensor over the caller's `size` bytes, with no copy. Weft never writes to them, and the caller
// must not before `release`. They are row-major and aligned to an element. `row_stride` is the
// bytes from one index of axis 0 to the next, or 0 for no padding; the last row need not be padded.
weft_status* weft_tensor_wrap(weft_element_type type, const int64_t* dims, size_t rank,
                              const void* data, size_t size, size_t row_stride,
                              weft_release release, void* user_data, weft_tensor** tensor);
// The same, but it copies the bytes.
weft_status* weft_tensor_copy_from(weft_element_type type, const int64_t* dims, size_t rank,
                                   const void* data, size_t size, size_t row_stride,
                                   weft_tensor** tensor);
weft_status* weft_tensor_get_type(const weft_tensor* tensor, weft_element_type* type);
weft_status* weft_tensor_get_shape(const weft_tensor* tensor, const int64_t** dims, size_t* rank);
// Row-major, with no padding. Waits for a download if the elements are on a GPU.
weft_status* weft_tensor_get_data(const weft_tensor* tensor, const void** data, size_t* size);
void weft_tensor_free(weft_tensor* tensor);

struct DLManagedTensorVersioned;  // From DLPack 1.0 or later.
// Shares the elements, flagged read-only, after a download if need be. They outlast `tensor`, until
// the consumer calls the deleter.
weft_status* weft_tensor_to_dlpack(const weft_tensor* tensor,
                                   struct DLManagedTensorVersioned** managed);
// A tensor over host memory, which Weft never writes to. It is copied unless it is dense or only
// its rows are padded. Weft calls the deleter, on any thread; after an error, that is left to you.
weft_status* weft_tensor_from_dlpack(struct DLManagedTensorVersioned* managed,
                                     weft_tensor** tensor);

// --- Images: tensors of shape [height, width, channels] with a pixel format.

typedef int32_t weft_pixel_format;
enum { WEFT_GRAY = 1, WEFT_GRAY_ALPHA = 2, WEFT_RGB = 3, WEFT_RGBA = 4, WEFT_BGRA = 5 };

// These two work as weft_tensor_wrap and weft_tensor_copy_from do.
weft_status* weft_image_wrap(weft_pixel_format format, weft_element_type type, int32_t width,
                             int32_t height, const void* data, size_t size, size_t row_stride,
                             weft_release release, void* user_data, weft_image** image);
weft_status* weft_image_copy_from(weft_pixel_format format, weft_element_type type, int32_t width,
                                  int32_t height, const void* data, size_t size, size_t row_stride,
                                  weft_image** image);

typedef int32_t weft_yuv_colors;
enum {
  WEFT_BT601_LIMITED = 0,
  WEFT_BT601_FULL = 1,  // Usual for Android's cameras.
  WEFT_BT709_LIMITED = 2,
  WEFT_BT709_FULL = 3
};

// The size and the strides are in bytes. The memory may end with the last sample. A `row_stride` of
// 0 means no padding.
typedef struct weft_yuv_plane {
  const void* data;
  size_t size;
  size_t row_stride;
  size_t pixel_stride;
} weft_yuv_plane;

// From the planes Y, U and V, of which the last two are half as wide and as high, rounded up. In
// NV12, V starts one byte after U and both have a pixel stride of 2. The image reads as WEFT_RGB,
// but only the pixels that are needed are ever converted.
weft_status* weft_image_wrap_yuv(int32_t width, int32_t height, const weft_yuv_plane planes[3],
                                 weft_yuv_colors colors, weft_release release, void* user_data,
                                 weft_image** image);
weft_status* weft_image_copy_from_yuv(int32_t width, int32_t height, const weft_yuv_plane planes[3],
                                      weft_yuv_colors colors, weft_image** image);

weft_status* weft_image_get_size(const weft_image* image, int32_t* width, int32_t* height);
weft_status* weft_image_get_format(const weft_image* image, weft_pixel_format* format,
                                   weft_element_type* type);
// Rows may be padded, all but the last. Waits for a download if the pixels are on a GPU.
weft_status* weft_image_get_pixels(const weft_image* image, const void** data, size_t* size,
                                   size_t* row_stride);
// Another handle on the same pixels, as a task's callback needs to keep its frame.
weft_status* weft_image_clone(const weft_image* image, weft_image** clone);
void weft_image_free(weft_image* image);

// --- Packets.

typedef int32_t weft_packet_kind;
enum {
  WEFT_PACKET_OTHER = 0,  // A C++ type that this API can only pass on.
  WEFT_PACKET_EMPTY = 1,
  WEFT_PACKET_BOOL = 2,
  WEFT_PACKET_INT32 = 3,
  WEFT_PACKET_INT64 = 4,
  WEFT_PACKET_UINT64 = 5,
  WEFT_PACKET_FLOAT = 6,
  WEFT_PACKET_DOUBLE = 7,
  WEFT_PACKET_STRING = 8,
  WEFT_PACKET_FLOATS = 9,
  WEFT_PACKET_PROTO = 10,
  WEFT_PACKET_PROTOS = 11,
  WEFT_PACKET_TENSOR = 12,
  WEFT_PACKET_TENSORS = 13,
  WEFT_PACKET_IMAGE = 14  // In C++ an Image, ImageFrame or GpuBuffer.
};

// Tensors and images are shared; all else is copied.
weft_status* weft_packet_from_bool(bool value, weft_packet** packet);
weft_status* weft_packet_from_int32(int32_t value, weft_packet** packet);
weft_status* weft_packet_from_int64(int64_t value, weft_packet** packet);
weft_status* weft_packet_from_uint64(uint64_t value, weft_packet** packet);
weft_status* weft_packet_from_float(float value, weft_packet** packet);
weft_status* weft_packet_from_double(double value, weft_packet** packet);
// Text or any other bytes.
weft_status* weft_packet_from_string(const char* data, size_t size, weft_packet** packet);
weft_status* weft_packet_from_floats(const float* values, size_t count, weft_packet** packet);
// From serialized result messages. `type` is a full name, such as "mediapipe.Detection".
weft_status* weft_packet_from_proto(const char* type, const void* data, size_t size,
                                    weft_packet** packet);
weft_status* weft_packet_from_protos(const char* type, const void* const* data, const size_t* sizes,
                                     size_t count, weft_packet** packet);
weft_status* weft_packet_from_tensor(const weft_tensor* tensor, weft_packet** packet);
weft_status* weft_packet_from_tensors(weft_tensor* const* tensors, size_t count,
                                      weft_packet** packet);
weft_status* weft_packet_from_image(const weft_image* image, weft_packet** packet);
// Another handle on the same payload, as an observer needs to keep its packet.
weft_status* weft_packet_clone(const weft_packet* packet, weft_packet** clone);

weft_status* weft_packet_get_kind(const weft_packet* packet, weft_packet_kind* kind);
// INT64_MIN unless the packet came from a stream.
weft_status* weft_packet_get_timestamp(const weft_packet* packet, int64_t* timestamp);

// Each fails on a packet of another kind, naming what it holds.
weft_status* weft_packet_get_bool(const weft_packet* packet, bool* value);
weft_status* weft_packet_get_int32(const weft_packet* packet, int32_t* value);
weft_status* weft_packet_get_int64(const weft_packet* packet, int64_t* value);
weft_status* weft_packet_get_uint64(const weft_packet* packet, uint64_t* value);
weft_status* weft_packet_get_float(const weft_packet* packet, float* value);
weft_status* weft_packet_get_double(const weft_packet* packet, double* value);
// A zero byte follows the `size` bytes.
weft_status* weft_packet_get_string(const weft_packet* packet, const char** data, size_t* size);
weft_status* weft_packet_get_floats(const weft_packet* packet, const float** values, size_t* count);
// Serializes a message of any type.
weft_status* weft_packet_get_proto(const weft_packet* packet, char** data, size_t* size);
// The full type name of a message, or of the messages in a list.
weft_status* weft_packet_get_proto_type(const weft_packet* packet, char** type);
// These two convert, with no copy. Any image can be read as a tensor. A tensor of the shape
// [height, width, 1, 3 or 4] can be read as an image.
weft_status* weft_packet_get_tensor(const weft_packet* packet, weft_tensor** tensor);
weft_status* weft_packet_get_image(const weft_packet* packet, weft_image** image);
// For lists of messages and of tensors.
weft_status* weft_packet_get_count(const weft_packet* packet, size_t* count);
weft_status* weft_packet_get_item(const weft_packet* packet, size_t index, weft_packet** item);
void weft_packet_free(weft_packet* packet);

// Packets by stream or side packet name.
weft_status* weft_packet_map_new(weft_packet_map** map);
weft_status* weft_packet_map_set(weft_packet_map* map, const char* name, const weft_packet* packet);
weft_status* weft_packet_map_get(const weft_packet_map* map, const char* name,
                                 weft_packet** packet);
void weft_packet_map_free(weft_packet_map* map);

// --- Options. A graph copies them when it is made. Graphs made from the same options share their
// GPU devices, and so can pass tensors there, until one of the three GPU settings is changed.

typedef int32_t weft_gpu_api;
enum { WEFT_GPU_AUTO = 0, WEFT_GPU_GL = 1, WEFT_GPU_CL = 2, WEFT_GPU_NONE = 3 };

// Gives the bytes of the model or other file `id`, as a tensor that Weft frees. Weft frees any
// error too. May be called on several threads at once.
typedef weft_status* (*weft_resource_loader)(void* user_data, const char* id,
                                             weft_tensor** contents);

weft_status* weft_options_new(weft_options** options);
// 0, the default, leaves it to the graph's config.
weft_status* weft_options_set_threads(weft_options* options, int32_t threads);
// Chooses the API for nodes that name none. With WEFT_GPU_NONE they use host memory, and no driver
// is loaded.
weft_status* weft_options_set_gpu(weft_options* options, weft_gpu_api api);
// An index as `weft devices` gives it. With -1, the default, Weft chooses.
weft_status* weft_options_set_gpu_device(weft_options* options, int32_t device);
// The application's EGLDisplay and EGLContext. GL then runs on their device and shares their
// objects. They must outlive the options, and all graphs, tensors and images that come of them.
weft_status* weft_options_set_egl_context(weft_options* options, void* display, void* context);
// For inputs that can wait, such as files: flow limiters drop nothing.
weft_status* weft_options_set_lossless(weft_options* options, bool lossless);
// A folder to try for resources that are not in the working directory. Replaces any loader.
weft_status* weft_options_set_resource_root(weft_options* options, const char* folder);
// Replaces the reading of files. `release` follows once the options, their graphs and those graphs'
// pollers are done with the loader.
weft_status* weft_options_set_resource_loader(weft_options* options, weft_resource_loader loader,
                                              weft_release release, void* user_data);
void weft_options_free(weft_options* options);

// --- Graphs. Add observers and pollers, and start, from one thread. After that any thread may make
// any call. A graph's own callbacks may feed it, but their waits fail.

// Each parses and validates. `options` may be null.
weft_status* weft_graph_from_text(const char* text, size_t size, const weft_options* options,
                                  weft_graph** graph);
// From a serialized mediapipe.CalculatorGraphConfig.
weft_status* weft_graph_from_bytes(const void* data, size_t size, const weft_options* options,
                                   weft_graph** graph);
// Binary if the extension is .binarypb, and otherwise text.
weft_status* weft_graph_from_file(const char* path, const weft_options* options,
                                  weft_graph** graph);

// The names of the config's input or output streams, in its order.
weft_status* weft_graph_get_inputs(const weft_graph* graph, const char* const** names,
                                   size_t* count);
weft_status* weft_graph_get_outputs(const weft_graph* graph, const char* const** names,
                                    size_t* count);

// Gets a stream's packets in order and one at a time, on the graph's threads. `packet` lasts until
// it returns. An error, which Weft frees, ends the run.
typedef weft_status* (*weft_observer)(void* user_data, const weft_packet* packet);

// Call these two before or between runs. They take any stream, and serve all later runs. With
// `bounds`, an empty packet says that nothing came up to its timestamp. `release` is called when
// the graph is freed.
weft_status* weft_graph_observe(weft_graph* graph, const char* stream, bool bounds,
                                weft_observer observer, weft_release release, void* user_data);
weft_status* weft_graph_add_poller(weft_graph* graph, const char* stream, bool bounds,
                                   weft_poller** poller);

// `side_packets` may be null. Nodes open in the background, so a failure there shows in a later
// call. After weft_graph_wait_until_done, a graph can be started again.
weft_status* weft_graph_start(weft_graph* graph, const weft_packet_map* side_packets);

// Waits while a full queue throttles the input. A timestamp that is out of order is refused, and
// the run goes on; a packet that the stream's consumers cannot take ends the run.
weft_status* weft_graph_add_packet(weft_graph* graph, const char* stream, const weft_packet* packet,
                                   int64_t timestamp, int64_t timeout);
// Promises that no packet before `bound` will follow.
weft_status* weft_graph_set_bound(weft_graph* graph, const char* stream, int64_t bound);
// Sends `inputs`, which may be null, at `timestamp`. Any other input stream has no packet at that
// time. Waits, and gives a packet for each of the config's output streams. The packet is empty if
// its stream has nothing at that time.
weft_status* weft_graph_process(weft_graph* graph, int64_t timestamp, const weft_packet_map* inputs,
                                int64_t timeout, weft_packet_map** outputs);
// Changes a node's option from `timestamp` on, for the rest of the run. The texts are as for
// `weft run --set`.
weft_status* weft_graph_set_node_option(weft_graph* graph, const char* node, const char* field,
                                        const char* value, int64_t timestamp);

weft_status* weft_graph_close_input(weft_graph* graph, const char* stream);
// Closes every input, and stops the source nodes.
weft_status* weft_graph_close_all(weft_graph* graph);
// Waits until no node is running or ready to run. Returns the run's error so far.
weft_status* weft_graph_wait_until_idle(weft_graph* graph, int64_t timeout);
// Waits until the run has failed, or until every input is closed and processed. Ends the run, and
// returns its error.
weft_status* weft_graph_wait_until_done(weft_graph* graph, int64_t timeout);
// Fails the run with WEFT_CANCELLED. Does not wait.
weft_status* weft_graph_cancel(weft_graph* graph);

// Says which node waits for which stream, with one finding on each line.
weft_status* weft_graph_diagnose(const weft_graph* graph, char** text);
// Fails with WEFT_UNAVAILABLE until a node has set the side packet.
weft_status* weft_graph_get_side_packet(const weft_graph* graph, const char* name,
                                        weft_packet** packet);

// Cancels any run, and waits for the nodes and callbacks that are running; it says so on standard
// error if that takes five seconds. Those callbacks may go on using the graph, and calls that are
// already waiting in it return WEFT_CANCELLED, but no other call may begin. From inside any
// callback it returns at once, and another thread does the waiting: the observers' `release` tells
// the end.
void weft_graph_free(weft_graph* graph);

// --- Pollers. Any thread may use one, and what it holds can be read after its graph is freed.

typedef int32_t weft_when_full;
enum { WEFT_FULL_BLOCK = 0, WEFT_FULL_DROP_OLDEST = 1, WEFT_FULL_FAIL = 2 };

// Once the queue is empty, returns WEFT_OUT_OF_RANGE if the stream has ended, or the run's error.
// If the run's own error has that code, it is returned as WEFT_ABORTED.
weft_status* weft_poller_next(weft_poller* poller, int64_t timeout, weft_packet** packet);
// Without a limit, the queue grows to 1 GiB or 1,000,000 packets, and then the run fails.
// WEFT_FULL_BLOCK holds back the graph's inputs; packets that are already in it still arrive.
weft_status* weft_poller_set_limit(weft_poller* poller, int32_t packets, weft_when_full when_full);
// Drops what is queued. From then on, the graph keeps only the stream's latest packet.
void weft_poller_free(weft_poller* poller);

// --- OpenGL ES textures. Make these calls, all but weft_gl_free, with the weft_gl's context
// current. They add waits and fences to it, and change none of its state. A texture is a
// GL_TEXTURE_2D whose first row is the image's top, and integers of 8 and 16 bits are normalized.

// This thread's current context, which is or shares with that of weft_options_set_egl_context.
weft_status* weft_gl_from_current(const weft_options* options, weft_gl** gl);
void weft_gl_free(weft_gl* gl);

// An image over the caller's texture, with no copy. Its readers come after the commands queued so
// far. Weft never writes to it, and the caller must not before `release`, which needs no context.
// The texture has four components of `type`. For WEFT_UINT8, it may instead be R8, RG8 or RGB8 if
// the image's channels fit.
weft_status* weft_image_wrap_texture(const weft_gl* gl, weft_pixel_format format,
                                     weft_element_type type, int32_t width, int32_t height,
                                     uint32_t name, weft_release release, void* user_data,
                                     weft_image** image);
// An RGBA image of bytes, drawn on the GPU from a camera's GL_TEXTURE_EXTERNAL_OES, which may then
// be updated at once. `transform` is as Android's SurfaceTexture gives it: column-major, and taking
// (s, t, 0, 1), with t = 0 at the picture's bottom, to the place to sample.
weft_status* weft_image_copy_external_texture(const weft_gl* gl, uint32_t name,
                                              const float transform[16], int32_t width,
                                              int32_t height, weft_image** image);
// Lends the image as the texture `name`, and uploads it first if need be. Commands that are queued
// before `texture` is freed may read it. Components past the image's channels are undefined.
weft_status* weft_image_get_texture(const weft_image* image, const weft_gl* gl, uint32_t* name,
                                    weft_texture** texture);
void weft_texture_free(weft_texture* texture);

// --- Android's hardware buffers, which the CPU, GL and the application share. A fence is the
// descriptor of a sync file, or -1 if the work is over. Weft closes each fence that you pass, even
// if the call fails. You close each fence that you take. Use a view from one thread at a time.

struct AHardwareBuffer;

// Serves the GPU that `options` has now, so pass the options that the graphs are made with. Fails
// with WEFT_UNIMPLEMENTED on systems other than Android. Any thread may use `buffers`.
weft_status* weft_hardware_buffers_new(const weft_options* options,
                                       weft_hardware_buffers** buffers);
void weft_hardware_buffers_free(weft_hardware_buffers* buffers);

// These two share the caller's buffer, and take a reference of their own on it. Weft reads it after
// the fence `ready`. Weft never writes to it, and the caller must not before `release`. An image's
// buffer is R8G8B8A8_UNORM, R8G8B8X8_UNORM or Y8Cb8Cr8_420, and `colors` applies only to the last.
// A tensor's buffer is a BLOB.
weft_status* weft_image_wrap_hardware_buffer(const weft_hardware_buffers* buffers,
                                             struct AHardwareBuffer* buffer, weft_yuv_colors colors,
                                             int32_t ready, weft_release release, void* user_data,
                                             weft_image** image);
weft_status* weft_tensor_wrap_hardware_buffer(const weft_hardware_buffers* buffers,
                                              struct AHardwareBuffer* buffer,
                                              weft_element_type type, const int64_t* dims,
                                              size_t rank, int32_t ready, weft_release release,
                                              void* user_data, weft_tensor** tensor);

// These two lend a buffer to read. If the elements are in a buffer that was wrapped with `buffers`,
// that may be the one. Otherwise Weft copies a tensor into a BLOB, which may be larger, and an
// image of WEFT_UINT8 into R8G8B8A8_UNORM. Channels keep their order, and missing ones are 255.
weft_status* weft_image_get_hardware_view(const weft_image* image,
                                          const weft_hardware_buffers* buffers,
                                          weft_hardware_view** view);
weft_status* weft_tensor_get_hardware_view(const weft_tensor* tensor,
                                           const weft_hardware_buffers* buffers,
                                           weft_hardware_view** view);
// The buffer is borrowed from the view: do not call AHardwareBuffer_release for it.
weft_status* weft_hardware_view_get_buffer(const weft_hardware_view* view,
                                           struct AHardwareBuffer** buffer);
// Wait for this fence before you read, and close it. Later calls give -1.
weft_status* weft_hardware_view_take_ready_fence(weft_hardware_view* view, int32_t* ready);
// For reading that outlasts the view: Weft reuses the buffer only after this fence.
weft_status* weft_hardware_view_set_done_fence(weft_hardware_view* view, int32_t done);
void weft_hardware_view_free(weft_hardware_view* view);

// --- Tasks. Each runs a .task bundle or a .tflite model on pictures, with no graph to write.
// docs/tasks.md lists their names, options and results. Their timestamps are milliseconds.

typedef int32_t weft_running_mode;
enum { WEFT_MODE_IMAGE = 0, WEFT_MODE_VIDEO = 1, WEFT_MODE_LIVE_STREAM = 2 };

// Gets each frame's outcome in order and one at a time, on the task's own thread. Either `error` or
// `result` is null. All that it is given lasts until it returns.
typedef void (*weft_task_callback)(void* user_data, const weft_status* error,
                                   const weft_result* result, const weft_image* frame,
                                   int64_t timestamp_ms);

// `task` is such as "hand_landmarker", or null to infer the task from its file.
weft_status* weft_task_options_new(const char* task, weft_task_options** options);
// Such as "num_hands" and "2". The texts are as for `weft run --side`, and are checked when a task
// is made.
weft_status* weft_task_options_set(weft_task_options* options, const char* name, const char* value);
// The default is WEFT_MODE_IMAGE.
weft_status* weft_task_options_set_running_mode(weft_task_options* options, weft_running_mode mode);
// WEFT_MODE_LIVE_STREAM needs one, and no other mode takes one. `release` follows once the options
// and their tasks are done with the callback.
weft_status* weft_task_options_set_callback(weft_task_options* options, weft_task_callback callback,
                                            weft_release release, void* user_data);
void weft_task_options_free(weft_task_options* options);

// Each loads the models. Either kind of options may be null. Of `options`, a task takes the GPU
// settings, and the resource root or loader through which it finds `path`. It runs on the CPU
// unless an API, a device or an EGL context has been set there.
weft_status* weft_task_from_file(const char* path, const weft_task_options* task_options,
                                 const weft_options* options, weft_task** task);
// The bytes are copied.
weft_status* weft_task_from_bytes(const void* data, size_t size,
                                  const weft_task_options* task_options,
                                  const weft_options* options, weft_task** task);

weft_status* weft_task_get_name(const weft_task* task, const char** name);
// The segmenter's classes, by index. Other tasks give their labels in their results.
weft_status* weft_task_get_labels(const weft_task* task, const char* const** labels, size_t* count);

// In fractions of the picture, from its top left corner.
typedef struct weft_rect {
  float left, top, right, bottom;
} weft_rect;

// One for each mode. Any thread may call them, and a call that fails leaves the task usable.
// `region` is the part to look at, which only the classifier and the embedder take; null is all.
// `rotation_degrees` is the clockwise turn that makes the picture upright, a multiple of 90.
// Results refer to the picture as it was given. Each timestamp must be later than the last.
weft_status* weft_task_run(weft_task* task, const weft_image* image, const weft_rect* region,
                           int32_t rotation_degrees, weft_result** result);
weft_status* weft_task_run_for_video(weft_task* task, const weft_image* image, int64_t timestamp_ms,
                                     const weft_rect* region, int32_t rotation_degrees,
                                     weft_result** result);
// Returns at once. While the task is busy, one frame waits, and a newer one replaces it. A frame
// that is replaced gets no callback.
weft_status* weft_task_run_async(weft_task* task, const weft_image* image, int64_t timestamp_ms,
                                 const weft_rect* region, int32_t rotation_degrees);

// Waits until the frames that the task has taken have had their callbacks. Those may go on using
// the task, which refuses new frames with WEFT_CANCELLED, but no other call may begin. From inside
// any callback it returns at once, and another thread does the waiting.
void weft_task_free(weft_task* task);

// --- Results: what a task found in one picture, as lists with names such as "landmarks". A list is
// empty if nothing was found. One that the task gives singly, such as "category_mask", has at most
// one item.

// Coordinates are fractions of the picture, or metres for world landmarks. `visibility` and
// `presence` are NaN if the model gives none.
typedef struct weft_landmark {
  float x, y, z, visibility, presence;
} weft_landmark;

typedef struct weft_category {
  int32_t index;  // -1 if it has none.
  float score;
  const char* name;  // These two are never null, but may be empty.
  const char* display_name;
} weft_category;

typedef struct weft_keypoint {
  float x, y;  // As in a weft_rect.
} weft_keypoint;

typedef struct weft_detection {
  weft_rect box;
  const weft_category* categories;
  size_t category_count;
  const weft_keypoint* keypoints;
  size_t keypoint_count;
} weft_detection;

// Fails with WEFT_NOT_FOUND if the task has no such list, or if its options did not ask for it. The
// message names the lists that there are.
weft_status* weft_result_get_count(const weft_result* result, const char* list, size_t* count);
// Each gives one item of a list, and fails on a list of another kind.
weft_status* weft_result_get_id(const weft_result* result, const char* list, size_t index,
                                int32_t* id);
weft_status* weft_result_get_landmarks(const weft_result* result, const char* list, size_t index,
                                       const weft_landmark** landmarks, size_t* count);
weft_status* weft_result_get_categories(const weft_result* result, const char* list, size_t index,
                                        const weft_category** categories, size_t* count);
weft_status* weft_result_get_detection(const weft_result* result, const char* list, size_t index,
                                       const weft_detection** detection);
// An embedding, or a 4 by 4 matrix row by row.
weft_status* weft_result_get_floats(const weft_result* result, const char* list, size_t index,
                                    const float** values, size_t* count);
// A WEFT_GRAY image, which stays on the GPU until it is read.
weft_status* weft_result_get_mask(const weft_result* result, const char* list, size_t index,
                                  weft_image** mask);
// Another handle on the same lists, as a callback needs to keep its result.
weft_status* weft_result_clone(const weft_result* result, weft_result** clone);
void weft_result_free(weft_result* result);

// Compares two embeddings, from -1 to 1. Fails if they differ in length, or if one is all zeros.
weft_status* weft_cosine_similarity(const float* one, size_t one_count, const float* other,
                                    size_t other_count, double* similarity);

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif

#endif  // WEFT_BINDINGS_C_WEFT_H_
