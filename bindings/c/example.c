// The examples of docs/c-api.md.

#include <stdio.h>
#include <string.h>

#include "weft/bindings/c/weft.h"

static const char kGraph[] =
    "input_stream: 'in' output_stream: 'out'"
    "node { calculator: 'CopyToGPUCalculator' input_stream: 'in' output_stream: 'a' }"
    "node { calculator: 'RasterCalculator' input_stream: 'a' output_stream: 'b'"
    "  node_options { [type.googleapis.com/weft.RasterCalculatorOptions] { op { transpose {} } } } "
    "}"
    "node { calculator: 'CopyFromGPUCalculator' input_stream: 'b' output_stream: 'out' }";

// Transposes a 2 by 3 matrix on the GPU.
weft_status* transpose(weft_gpu_api api, const float matrix[6], float result[6]) {
  const int64_t dims[] = {2, 3};
  weft_options* options = NULL;
  weft_graph* graph = NULL;
  weft_tensor *tensor = NULL, *transposed = NULL;
  weft_packet *in = NULL, *out = NULL;
  weft_packet_map *inputs = NULL, *outputs = NULL;
  const void* data = NULL;
  size_t size = 0;

  weft_status* error = weft_options_new(&options);
  if (!error) error = weft_options_set_gpu(options, api);
  if (!error) error = weft_graph_from_text(kGraph, strlen(kGraph), options, &graph);
  if (!error) error = weft_graph_start(graph, NULL);

  if (!error) error = weft_tensor_copy_from(WEFT_FLOAT32, dims, 2, matrix, 6 * 4, 0, &tensor);
  if (!error) error = weft_packet_from_tensor(tensor, &in);
  if (!error) error = weft_packet_map_new(&inputs);
  if (!error) error = weft_packet_map_set(inputs, "in", in);
  if (!error) error = weft_graph_process(graph, 0, inputs, WEFT_FOREVER, &outputs);

  if (!error) error = weft_packet_map_get(outputs, "out", &out);
  if (!error) error = weft_packet_get_tensor(out, &transposed);
  if (!error) error = weft_tensor_get_data(transposed, &data, &size);
  if (!error) memcpy(result, data, size);

  weft_tensor_free(tensor);
  weft_tensor_free(transposed);
  weft_packet_free(in);
  weft_packet_free(out);
  weft_packet_map_free(inputs);
  weft_packet_map_free(outputs);
  weft_graph_free(graph);
  weft_options_free(options);
  return error;
}

// Reads `buffer` after the fence `ready`, which it closes. Returns the fence that ends its reading.
typedef int32_t (*buffer_reader)(struct AHardwareBuffer* buffer, int32_t ready);

// Runs a started graph on `frame`, which is complete after the fence `filled`, and lends the result
// to `show`. Weft calls `release(frame)` when it has finished with the frame.
weft_status* show_frame(weft_graph* graph, const weft_hardware_buffers* buffers, int64_t timestamp,
                        struct AHardwareBuffer* frame, int32_t filled, weft_release release,
                        buffer_reader show) {
  weft_image *image = NULL, *result = NULL;
  weft_packet *in = NULL, *out = NULL;
  weft_packet_map *inputs = NULL, *outputs = NULL;
  weft_hardware_view* view = NULL;
  struct AHardwareBuffer* lent = NULL;
  int32_t ready = -1;

  weft_status* error = weft_image_wrap_hardware_buffer(buffers, frame, WEFT_BT601_FULL, filled,
                                                       release, frame, &image);
  if (!error) error = weft_packet_from_image(image, &in);
  if (!error) error = weft_packet_map_new(&inputs);
  if (!error) error = weft_packet_map_set(inputs, "in", in);
  if (!error) error = weft_graph_process(graph, timestamp, inputs, WEFT_FOREVER, &outputs);

  if (!error) error = weft_packet_map_get(outputs, "out", &out);
  if (!error) error = weft_packet_get_image(out, &result);
  if (!error) error = weft_image_get_hardware_view(result, buffers, &view);
  if (!error) error = weft_hardware_view_get_buffer(view, &lent);
  if (!error) error = weft_hardware_view_take_ready_fence(view, &ready);
  if (!error) error = weft_hardware_view_set_done_fence(view, show(lent, ready));

  weft_hardware_view_free(view);
  weft_image_free(image);
  weft_image_free(result);
  weft_packet_free(in);
  weft_packet_free(out);
  weft_packet_map_free(inputs);
  weft_packet_map_free(outputs);
  return error;
}

// Prints where each face is in an RGBA picture.
weft_status* print_faces(const char* model, const void* pixels, int32_t width, int32_t height) {
  const size_t size = (size_t)width * height * 4;
  weft_task_options* options = NULL;
  weft_task* task = NULL;
  weft_image* image = NULL;
  weft_result* result = NULL;
  size_t faces = 0;

  weft_status* error = weft_task_options_new("face_detector", &options);
  if (!error) error = weft_task_options_set(options, "min_detection_confidence", "0.7");
  if (!error) error = weft_task_from_file(model, options, NULL, &task);

  if (!error)
    error = weft_image_copy_from(WEFT_RGBA, WEFT_UINT8, width, height, pixels, size, 0, &image);
  if (!error) error = weft_task_run(task, image, NULL, 0, &result);

  if (!error) error = weft_result_get_count(result, "detections", &faces);
  for (size_t i = 0; !error && i < faces; ++i) {
    const weft_detection* face = NULL;
    error = weft_result_get_detection(result, "detections", i, &face);
    if (!error) printf("a face from x = %.1f to %.1f\n", face->box.left, face->box.right);
  }

  weft_result_free(result);
  weft_image_free(image);
  weft_task_free(task);
  weft_task_options_free(options);
  return error;
}
