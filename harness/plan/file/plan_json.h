#pragma once

#include "plan/file/tables.h"
#include "plan/plan.h"

namespace tileproof::frame_file {

// Describes a plan. Where the plan has an index, the file has a name.
class PlanJson {
 public:
  PlanJson(Archive& archive, Bulk& bulk, Tables& tables, Plan& plan)
      : archive_(archive), bulk_(bulk), tables_(tables), plan_(plan) {}

  void describe();

  // Codecs for a view of this plan, and for one that may be kUnused.
  auto view() {
    return [this](Archive&, int& index) { name_view(index); };
  }
  auto view_or_null() {
    return [this](Archive& archive, int& index) {
      const bool is_used = archive.unless_null(index != kUnused, [&] { name_view(index); });
      if (!is_used && archive.is_reading()) index = kUnused;
    };
  }

 private:
  auto parts() {
    return [this](Archive&, auto& part) { this->describe(part); };
  }

  template <class Item>
  void name(const std::vector<Item>& items, std::string_view kind, int& index);
  void name_view(int& index);

  template <class T>
  void invocation_members(Members<T>& members);
  template <class T>
  void transfer_members(Members<T>& members);

  void describe(View& view);
  void describe(Buffer& buffer);
  void describe(Texture& texture);
  void describe(Draw& draw);
  void describe(ClearRect& clear);
  void describe(StepResolve& resolve);
  void describe(Step& step);
  void describe(Attachment& attachment);
  void describe(Pass& pass);
  void describe(Copy& copy);
  void describe(Blit& blit);
  void describe(Resolve& resolve);
  void describe(Dispatch& dispatch);

  Archive& archive_;
  Bulk& bulk_;
  Tables& tables_;
  Plan& plan_;
};

}  // namespace tileproof::frame_file
