#include "weft/tools/draw/dot.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"
#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/config/validated_graph.h"
#include "weft/tools/draw/homes.h"
#include "weft/tools/terminal/console.h"

namespace weft::internal {
namespace {

constexpr char kHostColor[] = "#2b5fa8";
constexpr char kGpuColor[] = "#1a8545";
constexpr char kQuietColor[] = "#555d6b";
constexpr char kFaultColor[] = "#d01f1f";

// For a label between < and >, which Graphviz reads as XML, and then searches for escapes like \N.
std::string Escaped(const std::string& name) {
  constexpr size_t kLongest = 200;
  using Json = nlohmann::json;
  const Json cut = name.size() > kLongest ? name.substr(0, kLongest) + "..." : name;
  // By way of JSON, whose writer replaces what is not UTF-8.
  std::string text = Json::parse(cut.dump(-1, ' ', false, Json::error_handler_t::replace));
  std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {"[", "&#91;"},
                                    {"]", "&#93;"},
                                    {"\\", "\\\\"},
                                    {"\uFFFE", "\uFFFD"},
                                    {"\uFFFF", "\uFFFD"}});
}

// Graphviz refuses an empty element.
std::string Bold(const std::string& text) {
  return "<b>" + Escaped(text.empty() ? "?" : text) + "</b>";
}

// A further line of a label, or nothing if `text` is empty.
std::string Note(const std::string& text, const char* color = kQuietColor) {
  if (text.empty()) return "";
  return absl::StrFormat(R"(<br/><font point-size="9" color="%s"> %s </font>)", color,
                         Escaped(text));
}

// Within a subgraph's box, names go without its prefix, or that of a box around it.
std::string LocalName(const std::string& name, const Instance& instance) {
  if (name.starts_with(instance.prefix)) return name.substr(instance.prefix.size());
  return instance.outer == nullptr ? name : LocalName(name, *instance.outer);
}

// Empty for the first untagged port.
std::string PortText(const ValidatedNode& node, PortList list, int port) {
  const auto [tag, index] = node.types(list).TagAndIndexFromId(CollectionItemId(port));
  return tag.empty() && index == 0 ? "" : PortLabel(tag, index);
}

std::string TimeNotes(const NodeTime& time) {
  if (time.calls == 0) return Note("no calls");
  std::string notes = "<br/>" + DurationText(time.total);
  notes += Note(time.calls == 1 ? "1 call"
                                : absl::StrCat(time.calls, " calls of ",
                                               DurationText(time.total / time.calls)));
  for (const auto& [kind, total] : time.spans) notes += Note(kind + " " + DurationText(total));
  return notes;
}

class DotWriter {
 public:
  DotWriter(const ValidatedGraph& graph, const NodeTimes& times)
      : graph_(graph), times_(times), homes_(FindHomes(graph)) {
    for (const auto& [name, time] : times) longest_ = std::max(longest_, time.total);
    for (int id = 0; id < std::ssize(graph.nodes); ++id) {
      const Instance* instance = graph.nodes[id].origin->instance.get();
      boxes_[instance].nodes.push_back(id);
      for (; instance->outer != nullptr; instance = instance->outer.get()) {
        if (std::exchange(boxes_[instance].is_listed, true)) break;
        boxes_[instance->outer.get()].inner.push_back(instance);
      }
      if (instance->outer == nullptr) top_ = instance;
    }
  }

  std::string Write() && {
    dot_ = R"(digraph weft {
graph [fontname="Helvetica" fontsize=11 pad=0.2 nodesep=0.4 ranksep=0.3 newrank=true]
node [fontname="Helvetica" fontsize=11 shape=box style="rounded,filled" fillcolor=white margin="0.2,0.08"]
edge [fontname="Helvetica" fontsize=10 arrowsize=0.7]
)";
    for (int id = 0; id < graph_.input_count; ++id) {
      WriteTerminal(absl::StrCat("stream", id), graph_.streams[id].name, "ellipse");
    }
    if (top_ != nullptr) WriteBox(*top_);
    for (int id = 0; id < std::ssize(graph_.nodes); ++id) {
      for (const PortList list : {kInputs, kSideInputs}) WriteEdgesInto(id, list);
    }
    WriteOutputs(kOutputs);
    WriteOutputs(kSideOutputs);
    WriteCaption();
    return dot_ + "}\n";
  }

 private:
  struct Box {
    std::vector<int> nodes;
    std::vector<const Instance*> inner;
    bool is_listed = false;
  };

  const Channels& ChannelsOf(PortList list) const {
    return IsStreamList(list) ? graph_.streams : graph_.side_packets;
  }

  void WriteBox(const Instance& instance) {
    for (const int id : boxes_[&instance].nodes) WriteNode(id);
    for (const Instance* inner : boxes_[&instance].inner) {
      const std::string name = LocalName(inner->node_name, instance);
      absl::StrAppendFormat(
          &dot_,
          "subgraph cluster%d {\nlabel=<%s%s> labeljust=l style=\"rounded,filled\" "
          "color=\"#b4bac4\" fillcolor=\"#64748b14\"\n",
          clusters_++, Bold(name), Note(name == inner->type ? "" : inner->type));
      WriteBox(*inner);
      dot_ += "}\n";
    }
  }

  void WriteNode(int id) {
    const ValidatedNode& node = graph_.nodes[id];
    const std::string name = LocalName(node.name(), *node.origin->instance);
    const std::string& calculator = node.config().calculator();
    std::string label = Bold(name) + Note(name.starts_with(calculator) ? "" : calculator);
    std::string style;
    if (node.calculator == nullptr) style = absl::StrFormat(" color=\"%s\"", kFaultColor);
    if (const auto time = times_.find(node.name()); time != times_.end()) {
      label += TimeNotes(time->second);
      const double share = longest_.count() > 0 ? time->second.total / longest_ : 0;
      absl::StrAppendFormat(&style, " fillcolor=\"0.09 %.2f 1\"", 0.55 * std::max(share, 0.0));
    } else if (!times_.empty()) {
      label += Note("fused, or not traced");
    }
    absl::StrAppendFormat(&dot_, "node%d [label=<%s>%s]\n", id, label, style);
  }

  // Where the application gives or takes something.
  void WriteTerminal(const std::string& id, const std::string& name, const char* shape,
                     const char* color = kQuietColor) {
    absl::StrAppendFormat(
        &dot_,
        "%s [label=<%s> shape=%s style=filled fillcolor=\"#eef1f5\" color=\"%s\" height=0.3]\n", id,
        Escaped(name.empty() ? "?" : name), shape, color);
  }

  void WriteEdgesInto(int id, PortList list) {
    const ValidatedNode& node = graph_.nodes[id];
    for (int port = 0; port < std::ssize(node.channels[list]); ++port) {
      const int channel = node.channels[list][port];
      const bool is_first_use = used_.emplace(IsStreamList(list), channel).second;
      const bool is_graph_input = list == kInputs && channel < graph_.input_count;
      if (ChannelsOf(list)[channel].producer == kNoNode && is_first_use && !is_graph_input) {
        const std::string& name = node.types(list).TagMap()->Names()[port];
        if (list == kInputs) {
          WriteTerminal(Source(list, channel), name, "ellipse", kFaultColor);
        } else {
          WriteTerminal(Source(list, channel), name, "note");
        }
      }
      const bool is_back_edge =
          list == kInputs && node.back_edges[port] && node.config().input_stream_info_size() > 0;
      WriteEdge(list, channel, absl::StrCat("node", id), PortText(node, list, port), is_back_edge);
    }
  }

  // The graph's own outputs, and a stub for each other that nothing reads.
  void WriteOutputs(PortList list) {
    std::set<std::string> declared;
    for (const std::string& entry : PortEntries(graph_.expanded.config, list)) {
      declared.emplace(NameOfPortEntry(entry));
    }
    for (int id = 0; id < ChannelsOf(list).size(); ++id) {
      const Channel& channel = ChannelsOf(list)[id];
      const std::string end = absl::StrCat(IsStreamList(list) ? "output" : "side_output", id);
      if (declared.erase(channel.name) > 0) {
        WriteTerminal(end, channel.name, IsStreamList(list) ? "ellipse" : "note");
      } else if (channel.producer != kNoNode && !used_.contains({IsStreamList(list), id})) {
        absl::StrAppendFormat(&dot_, "%s [shape=point color=\"%s\"]\n", end, kQuietColor);
      } else {
        continue;
      }
      WriteEdge(list, id, end, "", /*is_back_edge=*/false);
    }
    for (const std::string& name : declared) {
      WriteTerminal(absl::StrCat("unproduced", unproduced_++), name,
                    IsStreamList(list) ? "ellipse" : "note", kFaultColor);
    }
  }

  std::string Source(PortList list, int channel) const {
    const int producer = ChannelsOf(list)[channel].producer;
    return producer != kNoNode ? absl::StrCat("node", producer)
                               : absl::StrCat(IsStreamList(list) ? "stream" : "side", channel);
  }

  void WriteEdge(PortList list, int id, const std::string& target, const std::string& target_port,
                 bool is_back_edge) {
    const Channel& channel = ChannelsOf(list)[id];
    const Home home = IsStreamList(list) ? homes_[id] : Home();
    const char* color = home.side == Home::Side::kGpu    ? kGpuColor
                        : home.side == Home::Side::kHost ? kHostColor
                                                         : kQuietColor;
    std::string name;
    std::string source_port;
    if (channel.producer != kNoNode) {
      const ValidatedNode& producer = graph_.nodes[channel.producer];
      name = LocalName(channel.name, *producer.origin->instance);
      source_port = PortText(producer, IsStreamList(list) ? kOutputs : kSideOutputs, channel.port);
    }
    const std::string ports = source_port == target_port
                                  ? source_port
                                  : absl::StrCat(source_port, " \u2192 ", target_port);
    absl::StrAppendFormat(
        &dot_, "%s -> %s [label=< %s %s%s%s> color=\"%s\" penwidth=%.1f style=%s]\n",
        Source(list, id), target, Escaped(name), Note(ports), Note(home.placement, color),
        Note(is_back_edge ? "back edge" : ""), color, home.side == Home::Side::kGpu ? 2.4 : 1.1,
        !IsStreamList(list) ? "dotted"
        : is_back_edge      ? "dashed"
                            : "solid");
  }

  void WriteCaption() {
    absl::StrAppendFormat(
        &dot_,
        R"(label=<<br/>%s<br/><font point-size="9">Data is <font color="%s">on the host</font>, )"
        R"(<font color="%s">on the GPU</font> or <font color="%s">either</font>. )"
        "Dotted lines are side packets.</font>>\n",
        Bold(std::filesystem::path(graph_.expanded.file).filename()), kHostColor, kGpuColor,
        kQuietColor);
  }

  const ValidatedGraph& graph_;
  const NodeTimes& times_;
  const std::vector<Home> homes_;
  NodeTime::Duration longest_{};
  std::map<const Instance*, Box> boxes_;
  const Instance* top_ = nullptr;
  std::set<std::pair<bool, int>> used_;  // Whether it is a stream, and its id.
  int clusters_ = 0;
  int unproduced_ = 0;
  std::string dot_;
};

}  // namespace

std::string ToDot(const ValidatedGraph& graph, const NodeTimes& times) {
  return DotWriter(graph, times).Write();
}

}  // namespace weft::internal
