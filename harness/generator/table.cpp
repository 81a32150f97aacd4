#include "generator/table.h"

#include <bit>

#include "base/text.h"
#include "generator/hosts.h"
#include "generator/operands.h"
#include "plan/link.h"
#include "plan/probe.h"

namespace tileproof::programs {
namespace {

// A compiler's time grows faster than a program does.
constexpr size_t kMostLines = 48;
constexpr size_t kTuplesToFoldFrom = 32;
constexpr size_t kMostEntriesOutsideBuffer = 3;
constexpr Codes kPoisonedEntry{0x42280000, 0x42280000, 0x42280000, 0x42280000};

struct SampledRow : Sampled {
  const Row* row;

  bool is_scalar() const {
    return result.is_scalar() && std::ranges::all_of(row->operands, [](const Operand& each) {
             return each.type.is_scalar();
           });
  }

  // Of four words, for all its operands.
  size_t entries() const {
    size_t count = 0;
    for (const Operand& each : row->operands) count += row->foldings > 0 ? 0 : each.type.columns;
    return count;
  }
};

using Line = std::vector<SampledRow>;

// The lines of one program.
class Sheet {
 public:
  Sheet(std::span<const Line> lines, bool gives_floats, const TableSetting& setting)
      : lines_(lines), setting_(setting), shown_(gives_floats ? real(4) : uint(4)) {
    bool are_floats = true;
    for (const Line& line : lines) {
      for (const SampledRow& each : line) {
        stride_ = std::max(stride_, each.entries());
        for (const Operand& operand : each.row->operands)
          are_floats &= operand.type.kind == Kind::real && !comes_as_bits(operand.type);
      }
    }
    // An attachment of floats need not keep all of them.
    entry_ = are_floats && setting.source != Source::attachment ? real(4) : uint(4);
  }

  size_t line_count() const { return lines_.size(); }
  size_t cell_count() const { return lines_.size() * setting_.columns; }
  size_t stride() const { return stride_; }
  const Type& shown() const { return shown_; }
  const Type& entry() const { return entry_; }

  std::vector<Codes> entries() const {
    std::vector<Codes> all(cell_count() * stride_);
    for (size_t cell = 0; cell < cell_count(); ++cell) {
      const Line& line = lines_[cell / setting_.columns];
      for (size_t lane = 0; lane < line.size(); ++lane) {
        if (line[lane].row->foldings == 0)
          put(line[lane], cell % setting_.columns, lane, &all[cell * stride_]);
      }
    }
    return all;
  }

  Values load(Builder& b, Value cell) const {
    return load(b.block(Storage::buffer, {array_of(entry_)})[0], cell);
  }

  Values load(Value all, Value cell) const {
    const Value first = cell * static_cast<double>(stride_);
    Values own;
    for (size_t i = 0; i < stride_; ++i)
      own.push_back(all[i == 0 ? first : first + static_cast<double>(i)].get());
    return own;
  }

  // With no entries, each line has its own at fixed places in a uniform buffer.
  Value result(Builder& b, Value line, Value column, const Values& entries) const {
    const Value shown = b.variable(b.constant(shown_, 77));
    std::vector<Builder::Case> cases;
    for (const Line& own : lines_) {
      cases.push_back({{static_cast<uint32_t>(cases.size())}, [&] {
                         const Values given =
                             entries.empty() ? uniforms(b, &own - lines_.data()) : entries;
                         Values lanes;
                         int count = 0;
                         for (const SampledRow& each : own) {
                           lanes.push_back(value_of(b, each, count, column, given));
                           count += each.result.rows;
                         }
                         lanes.resize(lanes.size() + 4 - count);
                         shown.set(join(lanes));
                       }});
    }
    b.choose(line, cases);
    return shown.get();
  }

 private:
  Values uniforms(Builder& b, size_t line) const {
    const Value all = b.block(Storage::uniform, {array_of(entry_, lines_.size() * stride_)})[0];
    Values own;
    for (size_t i = 0; i < stride_; ++i) own.push_back(all[line * stride_ + i].get());
    return own;
  }

  // No conversion keeps all that a control of floats is about.
  bool comes_as_bits(const Type& type) const {
    return type.kind == Kind::real && type.bits == 16 &&
           setting_.manner.control != FloatControl::none;
  }

  void put(const SampledRow& each, size_t column, size_t first_lane, Codes* entry) const {
    const Tuple& tuple = each.tuples[column % each.tuples.size()];
    for (size_t i = 0; i < tuple.size(); entry += each.row->operands[i++].type.columns) {
      const Type& type = each.row->operands[i].type;
      for (size_t at = 0; at < tuple[i].size(); ++at) {
        const bool widens = type.bits == 16 && !comes_as_bits(type);
        entry[at / type.rows][first_lane + at % type.rows] =
            widens ? word_of(type.with_bits(32), number_of(type, tuple[i][at])) : tuple[i][at];
      }
    }
  }

  Value column_of(const Type& type, Value entry, int first_lane) const {
    const Value words = type.rows == 4
                            ? entry
                            : entry.lanes(std::string_view("xyzw").substr(first_lane, type.rows));
    if (type.kind == Kind::boolean) return words != 0;
    if (!comes_as_bits(type)) return words.bits_as(type.kind).to(type.kind, type.bits);
    Values halves;
    for (int lane = 0; lane < type.rows; ++lane)
      halves.push_back(entry[first_lane + lane].bits_as(type.with_rows(2))[0]);
    return join(halves);
  }

  Value shown_by(Builder& b, const Row& row, Values operands) const {
    b.marks = row.marks;
    for (Value& each : operands) {
      if ((row.marks & kRelaxed) && row.foldings == 0) each = op(Op::CopyObject, {each});
    }
    if (!row.topic.empty()) b.remark(row.topic);
    const Value result = row.body(b, operands).get();
    b.marks = 0;
    return result.to(shown_.kind);
  }

  Value value_of(Builder& b, const SampledRow& each, int lane, Value column,
                 const Values& entries) const {
    const Row& row = *each.row;
    std::optional<Value> chosen;
    for (int i = 0; i < row.foldings; ++i) {
      Values constants;
      for (const std::vector<uint32_t>& words : each.tuples[i % each.tuples.size()])
        constants.push_back(b.constant_words(row.operands[constants.size()].type, words));
      const Value own = shown_by(b, row, constants);
      chosen = chosen ? select(column == static_cast<double>(i), own, *chosen) : own;
    }
    if (chosen) return *chosen;
    Values operands;
    auto entry = entries.begin();
    for (const Operand& operand : row.operands) {
      Values columns;
      for (int i = 0; i < operand.type.columns; ++i)
        columns.push_back(column_of(operand.type.with_rows(operand.type.rows), *entry++, lane));
      operands.push_back(operand.type.is_matrix() ? b.construct(operand.type, columns)
                                                  : columns[0]);
    }
    return shown_by(b, row, operands);
  }

  std::span<const Line> lines_;
  const TableSetting& setting_;
  Type shown_;
  Type entry_;
  size_t stride_ = 1;
};

class TableFrame {
 public:
  TableFrame(std::span<const Line> lines, bool gives_floats, const TableSetting& setting)
      : setting_(setting),
        format_(gives_floats ? Format::R32G32B32A32_SFLOAT : Format::R32G32B32A32_UINT),
        size_{setting.columns, static_cast<int>(std::bit_ceil(lines.size()))} {
    const size_t count = (lines.size() + kMostLines - 1) / kMostLines;
    for (size_t i = 0; i < count; ++i) {
      const size_t first = i * lines.size() / count;
      sheets_.emplace_back(lines.subspan(first, (i + 1) * lines.size() / count - first),
                           gives_floats, setting);
    }
  }

  Frame frame() {
    if (setting_.stage == ShaderStage::compute) {
      for (const Sheet& sheet : sheets_) add_dispatch(sheet);
      return frame_;
    }
    const bool fetches = setting_.source == Source::attachment;
    Plan& plan = frame_.plan;
    Pass pass{{{plan.add_image({"results", format_, size_}), Load::clear}},
              {{.name = "operations", .outputs = {0}}}};
    if (fetches) add_operand_step(pass);
    int top = 0;
    for (const Sheet& sheet : sheets_) {
      if (setting_.source == Source::uniform) {
        add_draw_for_each_column(pass, sheet, std::exchange(top, top + sheet.line_count()));
        continue;
      }
      Draw draw = draw_of({}, mesh_of(sheet, top));
      draw.buffer = add_buffer(sheet.entries(), Format::R32G32B32A32_UINT);
      if (fetches) {
        draw.program = copying_program(sheet, interface_in(plan, pass, pass.steps[0], {}, false));
        pass.steps[0].commands.emplace_back(draw);
        draw.buffer = kUnused;
      }
      set_programs(draw, sheet, interface_in(plan, pass, pass.steps.back(), {}, fetches));
      pass.steps.back().commands.emplace_back(draw);
      top += static_cast<int>(sheet.line_count());
    }
    plan.operations = {pass};
    return frame_;
  }

 private:
  int add_buffer(std::vector<Codes> entries, Format format) {
    std::vector<Buffer>& buffers = frame_.plan.buffers;
    buffers.push_back({text("table {}", buffers.size() + 1), std::move(entries), format});
    return static_cast<int>(buffers.size()) - 1;
  }

  void add_operand_step(Pass& pass) {
    Step copying{.name = "operands"};
    pass.steps[0].inputs = {kUnused};
    for (size_t i = 0; i < kMostEntriesOutsideBuffer; ++i) {
      const int view =
          frame_.plan.add_image({text("operand {}", i + 1), Format::R32G32B32A32_UINT, size_});
      pass.attachments.push_back({view, Load::clear});
      copying.outputs.push_back(view);
      pass.steps[0].inputs.push_back(view);
    }
    pass.steps.insert(pass.steps.begin(), copying);
    frame_.checks.checkpoints = {copying.name};
  }

  void add_draw_for_each_column(Pass& pass, const Sheet& sheet, int top) {
    Builder b(interface_in(frame_.plan, pass, pass.steps[0], {}, false), setting_.manner);
    b.output(0).set(sheet.result(b, b.material(), b.pixel()[0], {}));
    const Program program = b.finish();
    const std::vector<Codes> all = sheet.entries();
    for (int column = 0; column < size_.width; ++column) {
      std::vector<Codes> own;
      for (size_t cell = column; cell < sheet.cell_count(); cell += size_.width)
        std::copy_n(&all[cell * sheet.stride()], sheet.stride(), back_inserter(own));
      FlatMesh mesh(size_);
      for (int line = 0; std::cmp_less(line, sheet.line_count()); ++line)
        mesh.quad({column, top + line, 1, 1}, 0.5, line);
      Draw draw = draw_of(program, mesh);
      draw.buffer = add_buffer(std::move(own), Format::R32G32B32A32_UINT);
      pass.steps[0].commands.emplace_back(draw);
    }
  }

  // A vertex finds its cell in its material, and a fragment its line.
  Shared<Mesh> mesh_of(const Sheet& sheet, int top) const {
    FlatMesh mesh(size_);
    const auto lines = static_cast<int>(sheet.line_count());
    if (setting_.stage == ShaderStage::vertex || setting_.source == Source::varying) {
      add_pixel_triangles(mesh, {0, top, size_.width, lines});
    } else {
      for (int line = 0; line < lines; ++line)
        mesh.quad({0, top + line, size_.width, 1}, 0.5, line);
    }
    return mesh;
  }

  Program copying_program(const Sheet& sheet, const Interface& interface) const {
    Builder b(interface);
    const Values entries = sheet.load(b, b.material() * size_.width + b.pixel()[0]);
    for (size_t i = 0; i < kMostEntriesOutsideBuffer; ++i)
      b.output(static_cast<int>(i)).set(entries[i % entries.size()]);
    return b.finish();
  }

  void set_programs(Draw& draw, const Sheet& sheet, const Interface& interface) const {
    const bool is_in_vertex = setting_.stage == ShaderStage::vertex;
    Builder b(interface, is_in_vertex ? Manner{} : setting_.manner);
    Values entries;
    if (is_in_vertex || setting_.source == Source::varying) {
      Builder v({.stage = ShaderStage::vertex}, setting_.manner);
      v.place_vertex(v.position());
      const Value cell = v.material().get();
      const Value own_line = cell >> std::countr_zero(static_cast<uint32_t>(size_.width));
      const Values own = sheet.load(v, cell);
      const Values given =
          is_in_vertex ? Values{sheet.result(v, own_line, cell & (size_.width - 1), own)} : own;
      for (const Value& each : given) {
        const auto location = static_cast<uint32_t>(2 + entries.size());
        v.out(each.type(), location).set(each);
        entries.push_back(b.in(each.type(), location, kFlat).get());
      }
      if (!is_in_vertex) v.out(uint(), 1).set(own_line);
      draw.vertex_program = v.finish();
    } else if (setting_.source == Source::attachment) {
      for (int i = 1; std::cmp_less_equal(i, sheet.stride()); ++i)
        entries.push_back(b.read(b.attachment(i)));
    } else {
      entries = sheet.load(b, b.material() * size_.width + b.pixel()[0]);
    }
    b.output(0).set(is_in_vertex ? entries[0]
                                 : sheet.result(b, b.material(), b.pixel()[0], entries));
    draw.program = b.finish();
  }

  void add_dispatch(const Sheet& sheet) {
    std::vector<Codes> entries = sheet.entries();
    const auto operands = static_cast<uint32_t>(entries.size());
    entries.resize(operands + sheet.cell_count(), kPoisonedEntry);
    Builder b({.stage = ShaderStage::compute, .buffer = BufferUse::written}, setting_.manner);
    b.tree().group_size = {static_cast<uint32_t>(size_.width), 1, 1};
    const Value block =
        b.block(Storage::buffer, {array_of(sheet.entry(), operands), array_of(sheet.shown())});
    const Value id = b.built_in(BuiltIn::GlobalInvocationId).get();
    const Value cell = id[1] * size_.width + id[0];
    block[1][cell].set(sheet.result(b, id[1], id[0], sheet.load(block[0], cell)));
    const int buffer = add_buffer(std::move(entries), format_);
    frame_.plan.operations.emplace_back(
        Dispatch{{.program = b.finish(), .buffer = buffer},
                 text("operations {}", buffer + 1),
                 {1, static_cast<uint32_t>(sheet.line_count()), 1}});
  }

  const TableSetting& setting_;
  Format format_;
  Size size_;
  std::vector<Sheet> sheets_;
  Frame frame_;
};

}  // namespace

std::vector<Frame> table_frames(const std::vector<Row>& rows, const TableSetting& setting) {
  // Of those that give integers, and floats.
  std::array<std::vector<Line>, 2> lines;
  std::array<std::optional<size_t>, 2> open_line;
  for (const Row& row : rows) {
    Random random(setting.seed * 65536 + static_cast<uint32_t>(&row - rows.data()));
    SampledRow own{sample_operands(row, setting.stage, setting.manner,
                                   row.foldings > 0 ? kTuplesToFoldFrom : setting.columns, random),
                   &row};
    if (own.tuples.empty() ||
        (setting.source > Source::uniform && own.entries() > kMostEntriesOutsideBuffer))
      continue;
    // Where there is room for few of the edges, any will do.
    if (row.foldings > 0 && row.foldings * own.result.rows < std::ssize(own.tuples))
      random.shuffle(own.tuples);
    const bool gives_floats = own.result.kind == Kind::real;
    std::vector<Line>& all = lines[gives_floats];
    std::optional<size_t>& open = open_line[gives_floats];
    if (!own.is_scalar()) {
      all.push_back({std::move(own)});
      continue;
    }
    if (!open || all[*open].size() == 4) open = all.size();
    all.resize(std::max(all.size(), *open + 1));
    all[*open].push_back(std::move(own));
  }
  std::vector<Frame> frames;
  for (const bool gives_floats : {false, true}) {
    if (!lines[gives_floats].empty())
      frames.push_back(TableFrame(lines[gives_floats], gives_floats, setting).frame());
  }
  return frames;
}

}  // namespace tileproof::programs
