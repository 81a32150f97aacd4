// The whole file, with the recording and the checks beside the plan.

#include "base/errors.h"
#include "base/text.h"
#include "plan/budget.h"
#include "plan/file/plan_json.h"
#include "plan/frame_file.h"
#include "plan/validate.h"

namespace tileproof {

static void transfer(Archive& archive, Ways& ways) {
  archive.object("ways", ways, [](Members<Ways> members) {
    Ways::for_each_kind(
        [&](std::string_view kind, auto member) { members.optional(kind, member); });
  });
}

static void transfer(Archive& archive, Recording& recording) {
  archive.object("recording", recording, [](Members<Recording> members) {
    members.optional("split", &Recording::split, "What separates a pass from the work before it.");
    members.optional("disallow_merging", &Recording::disallow_merging);
    members.optional("unmerged_steps", &Recording::unmerged_steps);
    members.optional("steps_with_location_gaps", &Recording::steps_with_location_gaps);
    members.optional("dispatches_in_parts", &Recording::dispatches_in_parts);
    members.optional("named_aspects", &Recording::named_aspects);
    members.optional("ways", &Recording::ways);
  });
}

static void transfer(Archive& archive, Control& control) {
  archive.object("control", control, [](Members<Control> members) {
    members.required("mistake", &Control::mistake);
    members.optional("field", &Control::field, "The one that must be seen to be wrong.");
  });
}

static void transfer(Archive& archive, OctahedralCodes& codes) {
  archive.object("octahedral_codes", codes, [](Members<OctahedralCodes> members) {
    members.required("step", &OctahedralCodes::step);
    members.required("nearest_mean", &OctahedralCodes::nearest_mean, "In degrees.");
  });
}

namespace frame_file {
namespace {

constexpr size_t kLineWidth = 110;

class FrameJson {
 public:
  FrameJson(Archive& archive, Frame& frame)
      : archive_(archive),
        frame_(frame),
        bulk_(archive),
        tables_(archive, bulk_),
        own_(archive, bulk_, tables_, frame.plan) {}

  void describe(std::string origin) {
    archive_.object("frame", frame_, [&](Members<Frame> members) {
      describe_heading(origin);
      if (archive_.is_reading()) tables_.transfer_members();
      members.required("path", &Frame::path);
      members.optional("recording", &Frame::recording);
      members.required("plan", &Frame::plan, "", plan());
      members.optional("checks", &Frame::checks, "", parts());
      if (!archive_.is_reading()) tables_.transfer_members();
    });
  }

 private:
  struct Parts {
    FrameJson* json;
    void operator()(Archive& /*archive*/, auto& part) const { json->describe(part); }
  };

  Parts parts() { return {this}; }

  std::function<void(Archive&, Plan&)> plan() {
    return [this](Archive& archive, Plan& each) {
      PlanJson(archive, bulk_, tables_, each).describe();
    };
  }

  void describe_heading(std::string& origin) {
    constexpr std::string_view kKinds[]{"tileproof frame"};
    size_t kind = 0;
    archive_.member({"kind", "", true}, [&] { archive_.choice(kind, kKinds); });
    archive_.member({"format", "", true}, [&] {
      int64_t format = kFrameFormat;
      archive_.integer(format, 1, archive_.is_reading() ? INT32_MAX : kFrameFormat);
      if (format <= kFrameFormat) return;
      archive_.refuse(
          text("{} is newer than this runner's {}; update tileproof", format, kFrameFormat));
    });
    std::string schema;
    archive_.member({"$schema", "For editors.", false, true}, [&] { archive_.string(schema); });
    archive_.member({"case", "Where it is from. Nothing depends on it.", false, origin.empty()},
                    [&] { archive_.string(origin); });
  }

  void describe(Checks& checks) {
    const auto views = list_of(own_.view(), {0, limits::kViews});
    archive_.object("checks", checks, [&](Members<Checks> members) {
      members.optional("against_reference", &Checks::against_reference,
                       "False for a frame that only its claims can judge.");
      members.optional(
          "checkpoints", &Checks::checkpoints,
          "Steps after which the device's images are fetched, to judge the rest from.");
      members.optional("light", &Checks::light, "The view that holds light.", own_.view());
      members.optional("lanes", &Checks::lanes, "Where each number of each field lies.",
                       list_of(parts(), {0, limits::kLanes}));
      members.optional("packed_views", &Checks::packed_views, "Only their fields are compared.",
                       views);
      members.optional("likenesses", &Checks::likenesses, "",
                       list_of(parts(), {0, limits::kViews}));
      members.optional("before_storage", &Checks::before_storage,
                       "Views that are rendered as 32-bit floats and rounded on the host.", views);
      members.optional("after_storage", &Checks::after_storage,
                       "On the path `sampled`, a step must read just the codes that were stored.");
      members.optional("claims", &Checks::claims, "", list_of(parts(), {0, limits::kClaims}));
    });
  }

  void describe(FieldLane::Part& part) {
    archive_.object("lane_part", part, [&](Members<FieldLane::Part> members) {
      members.required("view", &FieldLane::Part::view, "", own_.view());
      members.required("channel", &FieldLane::Part::channel);
      members.optional("shift", &FieldLane::Part::shift);
      members.required("bits", &FieldLane::Part::bits);
    });
  }

  void describe(FieldLane::Condition& condition) {
    archive_.object("lane_condition", condition, [&](Members<FieldLane::Condition> members) {
      members.required("parts", &FieldLane::Condition::parts, "", list_of(parts()));
      transfer_members(members.archive, members.value.match);
    });
  }

  void describe(FieldLane& lane) {
    archive_.object("lane", lane, [&](Members<FieldLane> members) {
      members.required("field", &FieldLane::field);
      members.optional("component", &FieldLane::component);
      members.optional("kind", &FieldLane::kind);
      members.required("parts", &FieldLane::parts, "Least significant first.", list_of(parts()));
      members.optional("labels", &FieldLane::labels, "Names of the values 0, 1, 2 and so on.");
      members.optional("from", &FieldLane::from, "The step that writes it over another field.");
      members.optional("until", &FieldLane::until, "The step that writes another field over it.");
      members.optional("when", &FieldLane::when, "It is compared only where all of these hold.",
                       list_of(parts(), {0, 8}));
    });
  }

  void describe(Likeness& likeness) {
    archive_.object("likeness", likeness, [&](Members<Likeness> members) {
      members.required("view", &Likeness::view, "It has the fields of the original.", own_.view());
      members.required("original", &Likeness::original, "", own_.view());
    });
  }

  void describe(Check& check) {
    constexpr std::array<std::string_view, 14> kClaims{
        "matches_golden", "same_picture", "same_bits",        "judged_alike",      "one_colour",
        "bands_within",   "bands_like",   "keeps_directions", "shows_highlight",   "differs",
        "resolve_keeps",  "outlives",     "merges_as_told",   "keeps_bits_on_chip"};
    archive_.object("check", check, [&](Members<Check> members) {
      members.required("claim", &Check::claim, "", one_of(kClaims, parts()));
      members.optional("control", &Check::control, "The claim must fail, for this mistake.");
    });
  }

  void describe(Shared<Picture>& shared) {
    transfer_shared(archive_, shared, [&](Picture& picture) {
      archive_.object("picture", picture, [&](Members<Picture> members) {
        members.required("width", &Picture::width);
        members.required("height", &Picture::height);
        members.required("rgb", &Picture::rgb, "A packed row is a pixel, from the top left.",
                         [&](Archive&, auto& bytes) { bulk_.packed(bytes, 3); });
      });
      if (picture.width < 0 || picture.height < 0 ||
          picture.rgb.size() != 3 * Size{picture.width, picture.height}.pixels()) {
        archive_.refuse("its pixels do not match its size");
      }
    });
  }

  void describe(MatchesGolden& claim) {
    archive_.object("matches_golden", claim, [&](Members<MatchesGolden> members) {
      members.optional("golden", &MatchesGolden::golden, "The reference's picture if it is absent.",
                       null_or(parts()));
    });
  }

  void describe(SamePicture& claim) {
    archive_.object("same_picture", claim, [&](Members<SamePicture> members) {
      members.required("otherwise", &SamePicture::otherwise, "What a difference would mean.");
      members.optional("path", &SamePicture::path);
      members.optional("recording", &SamePicture::recording);
    });
  }

  void describe(SameBits& claim) {
    archive_.object("same_bits", claim, [&](Members<SameBits> members) {
      members.required("change", &SameBits::change, "How the other plan differs.");
      members.required("views", &SameBits::views, "", list_of(own_.view(), {0, limits::kViews}));
      members.required("plan", &SameBits::plan, "", plan());
    });
  }

  void describe(JudgedAlike& claim) {
    archive_.object("judged_alike", claim, [&](Members<JudgedAlike> members) {
      members.required("plan", &JudgedAlike::plan, "", plan());
      members.optional("counted_on", &JudgedAlike::counted_on,
                       "What engines expect, if Vulkan does not promise it.");
    });
  }

  void describe(OneColour& claim) {
    archive_.object("one_colour", claim, [&](Members<OneColour> members) {
      members.required("view", &OneColour::view, "", own_.view());
    });
  }

  void describe(BandsWithin& claim) {
    archive_.object("bands_within", claim, [&](Members<BandsWithin> members) {
      members.required("roughness", &BandsWithin::roughness, "Of each square panel.");
      members.required("normal", &BandsWithin::normal, "The field whose width sets the limits.");
      members.required("golden", &BandsWithin::golden, "", parts());
    });
  }

  void describe(BandsLike& claim) {
    archive_.object("bands_like", claim, [&](Members<BandsLike> members) {
      members.required("roughness", &BandsLike::roughness, "Of each square panel.");
      members.required("golden", &BandsLike::golden, "", parts());
      members.required("plan", &BandsLike::plan, "With finer normals.", plan());
    });
  }

  void describe(KeepsDirections& claim) {
    archive_.object("keeps_directions", claim, [&](Members<KeepsDirections> members) {
      members.required("view", &KeepsDirections::view, "", own_.view());
      members.required("directions", &KeepsDirections::directions,
                       "One for each pixel. A packed row is three doubles.",
                       [&](Archive& archive, auto& shared) {
                         transfer_shared(archive, shared, [&](auto& rows) { bulk_.rows(rows); });
                       });
      members.optional("codes", &KeepsDirections::codes, "Without them the error is only stated.");
      members.optional("plan", &KeepsDirections::plan, "Rendered in place of the frame's own.",
                       null_or(plan()));
    });
  }

  void describe(ShowsHighlight& claim) {
    archive_.object("shows_highlight", claim, [](Members<ShowsHighlight>) {});
  }

  void describe(Differs& claim) {
    archive_.object("differs", claim, [&](Members<Differs> members) {
      members.required("subject", &Differs::subject, "Whose light it is.");
      members.required("change", &Differs::change, "What differs between the two pixels.");
      members.required("pixel", &Differs::pixel);
      members.required("other_pixel", &Differs::other_pixel);
      members.required("differs", &Differs::differs);
    });
  }

  void describe(ResolveKeeps& claim) {
    archive_.object("resolve_keeps", claim, [&](Members<ResolveKeeps> members) {
      members.required("field", &ResolveKeeps::field);
      members.required("resolved", &ResolveKeeps::resolved, "", own_.view());
    });
  }

  void describe(Outlives& claim) {
    archive_.object("outlives", claim, [&](Members<Outlives> members) {
      members.required("field", &Outlives::field);
    });
  }

  void describe(MergesAsTold& claim) {
    archive_.object("merges_as_told", claim, [&](Members<MergesAsTold> members) {
      members.optional("wants_merging", &MergesAsTold::wants_merging);
    });
  }

  void describe(KeepsBitsOnChip& claim) {
    archive_.object("keeps_bits_on_chip", claim, [&](Members<KeepsBitsOnChip> members) {
      members.required("step", &KeepsBitsOnChip::step);
      members.required("program", &KeepsBitsOnChip::program, "It draws in place of the step.",
                       [&](Archive&, Program& program) { tables_.refer_to(program); });
    });
  }

  Archive& archive_;
  Frame& frame_;
  Bulk bulk_;
  Tables tables_;
  PlanJson own_;
};

}  // namespace
}  // namespace frame_file

static std::string written(const Frame& frame, const std::string& origin, size_t width) {
  const auto describe = [&](Archive& archive) {
    frame_file::FrameJson(archive, const_cast<Frame&>(frame)).describe(origin);
  };
  return write_json(describe, width);
}

std::string frame_to_json(const Frame& frame, const std::string& origin) {
  return written(frame, origin, frame_file::kLineWidth) + '\n';
}

std::string frame_on_one_line(const Frame& frame) { return written(frame, "", SIZE_MAX); }

Frame frame_from_json(std::string_view json) {
  constexpr ReadingRules kRules{.most_values = 1'000'000};
  Frame frame;
  read_json(
      json, [&](Archive& archive) { frame_file::FrameJson(archive, frame).describe(""); }, kRules);
  try {
    validate(frame);
    require_within_budget(frame);
  } catch (const InvalidPlan& error) {
    throw BadInput(text("the frame is invalid: {}", error.what()));
  }
  return frame;
}

std::string frame_schema() {
  Frame frame;
  return json_schema(text("tileproof frame, format {}", kFrameFormat),
                     [&](Archive& archive) { frame_file::FrameJson(archive, frame).describe(""); });
}

}  // namespace tileproof
