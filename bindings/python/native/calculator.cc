#include "weft/bindings/python/native/calculator.h"

#include "weft/bindings/python/native/values.h"
#include "weft/framework/authoring/registries.h"
#include "weft/framework/calculator.h"

namespace weft::internal::python {
namespace {

template <typename Port>
Ref TagsOf(const Collection<Port>& ports) {
  Ref tags(PyList_New(0));
  for (auto id = ports.BeginId(); id < ports.EndId(); ++id) {
    Append(tags, Text(ports.TagAndIndexFromId(id).first));
  }
  return tags;
}

class PythonCalculator final : public CalculatorBase {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    if (cc->Inputs().NumEntries() == 0) {
      return InvalidArgument() << "a Python calculator needs an input stream";
    }
    if (cc->OutputSidePackets().NumEntries() > 0) {
      return InvalidArgument() << "a Python calculator cannot have output side packets";
    }
    for (PacketTypeSet* ports : {&cc->Inputs(), &cc->Outputs(), &cc->InputSidePackets()}) {
      for (PacketType& port : *ports) port.SetAny();
    }
    cc->SetTimestampOffset(TimestampDiff(0));
    cc->UseService(kPythonNodesService);
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    cc->SerializeCalls();
    nodes_ = &cc->Service(kPythonNodesService).GetObject();
    return nodes_->listener.Tell([&](PyObject* listener) {
      Call(Attribute(listener, "open"),
           {Int(cc->NodeId()), Text(cc->CalculatorType()), TagsOf(cc->Inputs()),
            TagsOf(cc->Outputs()), TagsOf(cc->InputSidePackets()),
            List(cc->InputSidePackets(), PacketToPython)});
    });
  }

  absl::Status Process(CalculatorContext* cc) override {
    return nodes_->listener.Tell([&](PyObject* listener) {
      const auto value = [](const InputStream& input) { return PacketToPython(input.Value()); };
      const Ref results =
          Call(Attribute(listener, "process"),
               {Int(cc->NodeId()), Int(cc->InputTimestamp().Value()), List(cc->Inputs(), value)});
      const std::vector<Ref> values = ItemsOf(results);
      for (int port = 0; OutputStream & output : cc->Outputs()) {
        const std::string& name = output.Name();
        output.AddPacket(PacketFrom(values.at(port++), name, nodes_->stream_type(name), {})
                             .At(cc->InputTimestamp()));
      }
    });
  }

  absl::Status Close(CalculatorContext* cc) override {
    return nodes_->listener.Tell(
        [&](PyObject* listener) { Call(Attribute(listener, "close"), {Int(cc->NodeId())}); });
  }

 private:
  const PythonNodes* nodes_ = nullptr;
};

Ref AddCalculator(Arguments arguments) {
  const std::string name(TextOf(arguments[0]));
  if (IsPythonCalculator(name)) return None();
  if (Take(Calculators().Find(name)) != nullptr || Take(Subgraphs().Find(name)) != nullptr) {
    throw StatusError(InvalidArgument()
                      << "\"" << name << "\" is the name of a built-in calculator");
  }
  RegisterCalculator<PythonCalculator>(name);
  return None();
}

}  // namespace

bool IsPythonCalculator(const std::string& name) {
  const RegisteredCalculator* const found = Calculators().Find(name).value_or(nullptr);
  return found != nullptr && found->create == TypeOfCalculator<PythonCalculator>().create;
}

Functions CalculatorFunctions() { return {Function<AddCalculator>("add_calculator")}; }

}  // namespace weft::internal::python
