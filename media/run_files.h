// The files that one run of a graph reads and writes, whether through the command's flags, a demo
// or the video calculators. None is overwritten by mistake, and the outputs take their names
// together.

#ifndef WEFT_MEDIA_RUN_FILES_H_
#define WEFT_MEDIA_RUN_FILES_H_

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "weft/framework/graph_service.h"
#include "weft/framework/mutex.h"
#include "weft/media/files.h"

namespace weft::internal {

// Thread-safe. It must outlive the writers that it opens.
class RunFiles {
 public:
  // A video that the run reads.
  struct Video {
    std::string stream;  // The stream by which its frames enter the graph.
    std::shared_ptr<VideoSource> source;
    double header_rate = 0;  // As a decoder node has announced it, or 0.
  };

  // What to leave out of every output, whatever its options say.
  struct Omissions {
    bool sound;        // And the subtitles too.
    bool coordinates;  // See VideoOptions.
  };

  explicit RunFiles(Omissions omissions = {}) : omissions_(omissions) {}

  // The functions that take a path fail if one file would be both written and used in another way.
  // `role` is a noun for that message.
  absl::Status NoteInput(const char* role, const std::string& path);
  absl::Status NoteOutput(const char* role, const std::string& path);
  absl::StatusOr<std::unique_ptr<PacketReader>> OpenInput(const std::string& path,
                                                          const std::string& stream,
                                                          const ReadOptions& options = {});
  absl::StatusOr<std::unique_ptr<PacketWriter>> OpenOutput(const std::string& path,
                                                           WriteOptions options = {});
  absl::StatusOr<std::unique_ptr<TableWriter>> OpenTable(const std::string& path,
                                                         const TableWriter::Contents& contents);
  // For an output that the caller writes itself: where to do that.
  absl::StatusOr<std::string> Stage(const char* role, const std::string& path);

  std::vector<Video> videos() const;
  void SetHeaderRate(const std::string& stream, double rate);

  // For a reader whose end the graph has not seen. Unless the caller holds a packet that it did not
  // send, this reads on to see whether one was left.
  void NoteStop(PacketReader& reader, bool holds_a_packet = false);
  // Whether the graph was denied a part of an input that is not live.
  bool is_cut_short() const { return is_cut_short_; }

  // Moves the outputs into place.
  absl::Status Commit() { return pending_.Commit(); }
  // Instead, leaves older outputs as they are, and moves each new one to its PartialName.
  absl::Status CommitPartial();
  // NAME.partial.EXT, unless the run uses that file for something else. Standard output, a
  // device and a pipe are written directly, so they keep their names.
  std::string PartialName(const std::string& path) const;

 private:
  struct Use {
    const char* role;
    std::string path;
    bool is_written;
  };

  absl::Status Note(Use use);

  const Omissions omissions_;
  PendingOutputs pending_;
  std::atomic<bool> is_cut_short_ = false;
  mutable Mutex mutex_;
  std::vector<Use> uses_ ABSL_GUARDED_BY(mutex_);
  std::vector<Video> videos_ ABSL_GUARDED_BY(mutex_);
};

// How a graph's nodes find their run's RunFiles. Thread-safe.
class RunFilesService {
 public:
  // Each run gets its own, which its nodes commit.
  RunFilesService() = default;
  // The application commits these.
  explicit RunFilesService(std::shared_ptr<RunFiles> files) : given_(std::move(files)) {}

  // A node keeps the result until it is destroyed, at the end of the run.
  std::shared_ptr<RunFiles> Join();
  bool nodes_commit() const { return given_ == nullptr; }

 private:
  const std::shared_ptr<RunFiles> given_;
  Mutex mutex_;
  std::weak_ptr<RunFiles> current_ ABSL_GUARDED_BY(mutex_);
};

inline constexpr GraphService<RunFilesService> kRunFilesService{"run files",
                                                                kAllowDefaultInitialization};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_RUN_FILES_H_
