// The example of docs/c-api.md.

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
