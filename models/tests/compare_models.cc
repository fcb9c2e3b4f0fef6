// Runs models as simplified networks, and compares the results with those of their CPU engines.
//
//   compare_models [--print] [--shapes=1x3x8x8,1x4] MODEL...
//
// --shapes gives the inputs' shapes for the next model; otherwise an open extent is 1. --print
// lists each network's operations. There is a line for each model, with tabs between its columns:
//
//   MODEL  ok       ERROR  OPERATIONS
//   MODEL  refused  WHY                 The reader did.
//   MODEL  failed   WHY                 The engine did, or the signatures or shapes differ.
//
// The error is the worst max|x - engine| / max(1, max|engine|).

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "weft/framework/status.h"
#include "weft/models/litert/litert_model.h"
#include "weft/models/network/evaluate.h"
#include "weft/models/network/simplify.h"
#include "weft/models/onnx/read_onnx.h"
#include "weft/models/onnxruntime/onnx_model.h"
#include "weft/models/tflite/read_tflite.h"

namespace weft::internal {
namespace {

using Elements = std::vector<float>;

ModelFile ReadFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  const auto bytes = std::make_shared<std::string>(text.str());
  return {*bytes, bytes, path};
}

std::vector<Shape> InputShapes(const Model::Signature& signature, const std::string& given) {
  std::vector<Shape> shapes;
  for (const absl::string_view text : absl::StrSplit(given, ',', absl::SkipEmpty())) {
    Shape& shape = shapes.emplace_back();
    for (const auto extent : absl::StrSplit(text, 'x')) {
      shape.dims.push_back(std::stoll(std::string(extent)));
    }
  }
  for (size_t i = shapes.size(); i < signature.inputs.size(); ++i) {
    for (int64_t& extent : shapes.emplace_back(signature.inputs[i].dims).dims) {
      if (extent < 0) extent = 1;
    }
  }
  return shapes;
}

// An engine may work out more of an output's shape than the file declares.
std::string Describe(const Model::Signature& signature, bool with_output_shapes) {
  std::string text;
  for (const auto* slots : {&signature.inputs, &signature.outputs}) {
    for (const Slot& slot : *slots) {
      absl::StrAppend(&text, slot.name, " ", std::string(ElementTypeName(slot.type)));
      if (slots == &signature.outputs && !with_output_shapes) continue;
      absl::StrAppend(&text, slot.any_rank ? " any [" : " [", absl::StrJoin(slot.dims, " "), "] ");
    }
  }
  return text;
}

std::string CountOperations(const network::Network& network) {
  std::map<std::string, int> counts;
  for (const network::Value& value : network.values) {
    if (value.operation) ++counts[NameOf(*value.operation)];
  }
  return absl::StrJoin(counts, " ", absl::PairFormatter("="));
}

void Print(const network::Network& network) {
  for (network::ValueId id = 0; id < std::ssize(network.values); ++id) {
    const network::Value& value = network[id];
    if (!value.operation) continue;
    std::cerr << id << " [" << absl::StrJoin(value.extents, " ")
              << "] = " << NameOf(*value.operation) << "(" << absl::StrJoin(value.inputs, ", ")
              << ")\n";
  }
}

// Infinite if only one of the two has a NaN.
double ErrorOf(const Elements& actual, const Elements& expected) {
  double worst = 0, largest = 1;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]))) continue;
    const double difference = std::abs(actual[i] - expected[i]);
    worst = std::isnan(difference) ? INFINITY : std::max(worst, difference);
  }
  for (const float element : expected) {
    if (std::isfinite(element)) largest = std::max<double>(largest, std::abs(element));
  }
  return worst / largest;
}

absl::StatusOr<double> Compare(const ModelFile& file, const ModelSource& source,
                               const network::Network& network, const std::vector<Shape>& shapes) {
  WEFT_ASSIGN_OR_RETURN(const std::unique_ptr<Model> engine,
                        file.IsTflite() ? LoadOnLiteRt(file, 1) : LoadOnOnnxRuntime(file, 1));
  const std::string ours = Describe(source.signature(), file.IsTflite());
  const std::string theirs = Describe(engine->signature(), file.IsTflite());
  if (ours != theirs) return Internal() << "the signature " << ours << "is not " << theirs;

  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
  std::mt19937 random(1);
  std::vector<Elements> inputs;
  std::vector<Tensor> tensors;
  for (const Shape& shape : shapes) {
    Elements& elements = inputs.emplace_back(shape.num_elements());
    for (float& element : elements) element = std::uniform_real_distribution<float>(-1, 1)(random);
    WEFT_ASSIGN_OR_RETURN(tensors.emplace_back(), Tensor::Create(ElementType::kFloat32, shape));
    WEFT_ASSIGN_OR_RETURN(const auto view, tensors.back().Write<HostView>());
    std::memcpy(view.bytes().data(), elements.data(), view.bytes().size());
  }
  WEFT_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, engine->Run(tensors));
  const std::vector<Elements> results = network::Evaluate(network, inputs);

  double worst = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Shape shape = network.outputs[i].shape;
    if (shape != outputs[i].shape() || shape.num_elements() != std::ssize(results[i])) {
      return Internal() << "output " << i << " is " << shape << ", not " << outputs[i].shape();
    }
    WEFT_ASSIGN_OR_RETURN(const auto view, outputs[i].Read<HostView>());
    Elements expected(results[i].size());
    std::memcpy(expected.data(), view.bytes().data(), view.bytes().size());
    worst = std::max(worst, ErrorOf(results[i], expected));
  }
  return worst;
}

std::string Verdict(const std::string& path, const std::string& given_shapes, bool prints) {
  const auto because = [](const char* verdict, const absl::Status& status) {
    std::string text = absl::StrCat(verdict, "\t", status.ToString());
    std::ranges::replace(text, '\n', ' ');
    return text;
  };
  const ModelFile file = ReadFile(path);
  const auto source = file.IsTflite() ? ReadTflite(file) : ReadOnnx(file);
  if (!source.ok()) return because("refused", source.status());
  const std::vector<Shape> shapes = InputShapes((*source)->signature(), given_shapes);
  absl::StatusOr<network::Network> network = (*source)->ToNetwork(shapes);
  if (network.ok()) network = network::Simplify(*network);
  if (!network.ok()) return because("refused", network.status());
  if (prints) Print(*network);
  const absl::StatusOr<double> error = Compare(file, **source, *network, shapes);
  if (!error.ok()) return because("failed", error.status());
  return absl::StrCat("ok\t", *error, "\t", CountOperations(*network));
}

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) {
  bool prints = false;
  std::string shapes;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--print") {
      prints = true;
    } else if (argument.starts_with("--shapes=")) {
      shapes = argument.substr(argument.find('=') + 1);
    } else {
      std::cout << argument << "\t" << std::flush;
      std::cout << weft::internal::Verdict(argument, std::exchange(shapes, ""), prints) << "\n";
    }
  }
}
