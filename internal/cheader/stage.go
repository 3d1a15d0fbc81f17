package cheader

import (
	_ "embed"
	"fmt"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/spirv"
)

//go:embed stages.h
var stagesText string

func (h *header) stages() {
	h.printf("\n%s\n", stagesText)
	h.checkSize("primitive_", unsafe.Sizeof(abi.Primitive{}))
	h.checkSize("pixels_", unsafe.Sizeof(abi.Tile{}))
	h.checkSize("batch_", unsafe.Sizeof(abi.VertexBatch{}))
	h.printf("static_assert(SPIRV2LL_VARYING_ROW_ * sizeof(spirv2ll_row_) == %d, \"a header of another spirv2ll\");\n", abi.BlockBytes(0))
}

// stageWriter adds a stage's inputs and outputs to its arguments.
type stageWriter struct {
	*paramWriter
	*abi.Kernel
}

// stage writes the arguments of a vertex or a fragment shader, and the function that shades.
func (h *header) stage(k *abi.Kernel, entry *spirv.EntryPoint, specs []spirv.SpecConstant) {
	args, shade := h.globals.claim(k.Symbol+"_args", ""), h.globals.claim(k.Symbol+"_shade", "")
	w := stageWriter{h.newParamWriter(k, entry, specs), k}
	for i := 1; i < len(k.Params); i++ { // the first is the job
		w.param(i, &k.Params[i])
	}
	work := "tile"
	if k.Stage.Kind == abi.VertexStage {
		work = "vertices"
		w.vertex()
	} else {
		w.fragment()
	}
	h.declare(k, args, w.paramWriter)
	h.printf(`static inline spirv2ll_status %s(const %s *args, const spirv2ll_%s *%[3]s) {
  spirv2ll_job_ job;
  spirv2ll_slot slots[%d] = {{NULL, 0}};
  SPIRV2LL_ALIGNED spirv2ll_row_ rows[SPIRV2LL_VARYING_ROW_ + %d] = {{0}};
  spirv2ll_status status = spirv2ll_plan_stage_(&job, &%s, UINT64_C(%#x), %[3]s->output);
  (void)args;
  if (status != SPIRV2LL_OK) return status;
%[8]s}

`, shade, args, work, len(k.Params), len(k.Stage.Varyings), k.InfoSymbol, k.Fingerprint(), &w.code)
}

// portType is that of a port's scalars in C, where small ones have 32 bits.
func portType(p *abi.Port) (name string, words int) {
	if p.Is64() {
		return map[byte]string{'f': "double", 'i': "int64_t", 'u': "uint64_t"}[p.Scalar[0]], 2
	}
	return map[byte]string{'f': "float", 'i': "int32_t", 'u': "uint32_t"}[p.Scalar[0]], 1
}

func fallbackOf(direction string, p *abi.Port) (name, place string) {
	return fmt.Sprint(direction, p.Location), fmt.Sprintf("%s, location %d", direction, p.Location)
}

// row returns the expression for the row of a port's word, if there is one.
func (w stageWriter) row(p *abi.Port, word int) (string, bool) {
	n := slices.Index(w.Stage.Varyings, abi.Varying(4*p.Location+p.Component)+abi.Varying(word))
	return fmt.Sprint("rows + SPIRV2LL_VARYING_ROW_ + ", n), n >= 0
}

func (w stageWriter) fragment() {
	w.statement("spirv2ll_pixels_ pixels;")
	w.statement("memset(&pixels, 0, sizeof pixels);")
	for _, p := range w.Stage.Inputs {
		typ, words := portType(&p)
		fallback, place := fallbackOf("in", &p)
		name := w.names.claim(p.Name, fallback)
		if p.IsFlat {
			fmt.Fprintf(&w.fields, "  %s %s[%d]; /* %s */\n", typ, name, p.Count, place)
		} else {
			fmt.Fprintf(&w.fields, "  struct {\n    float at_origin[%d], dx[%[1]d], dy[%[1]d];\n  } %s; /* %s */\n", p.Count, name, place)
		}
		for i := range p.Count * words {
			switch row, isRead := w.row(&p, i); {
			case !isRead:
			case p.IsFlat:
				w.statement("spirv2ll_flat_(*(%s), args->%s, %d);", row, name, i)
			default:
				w.statement("spirv2ll_plane_(*(%s), args->%s.at_origin[%d], args->%[2]s.dx[%[3]d], args->%[2]s.dy[%[3]d]);", row, name, i)
			}
		}
	}
	var done [abi.MaxColours]bool
	for _, p := range w.Stage.Outputs {
		if typ, _ := portType(&p); p.Index == 0 && !done[p.Location] {
			fallback, place := fallbackOf("out", &p)
			w.statement("spirv2ll_colour_(&job, &pixels, tile, %d, %s);", p.Location, w.field(typ+" *", p.Name, fallback, place+": 4 for each pixel"))
			done[p.Location] = true
		}
	}
	w.statement("return spirv2ll_cover_(&job, %s, slots, &pixels, tile, rows);", w.Symbol)
}

func (w stageWriter) vertex() {
	w.statement("spirv2ll_batch_ batch;")
	w.statement("memset(&batch, 0, sizeof batch);")
	for n, a := range abi.PlainAttributes(w.Stage.Inputs) {
		p := &w.Stage.Inputs[slices.IndexFunc(w.Stage.Inputs, func(p abi.Port) bool { return p.Location == a.Location })]
		typ, words := portType(p)
		fallback, place := fallbackOf("in", p)
		field := w.field("const "+typ+" *", p.Name, fallback, fmt.Sprintf("%s: %d for each vertex", place, int(a.Bytes())/4/words))
		w.statement("spirv2ll_stream_(&job, &batch, vertices, %d, %s, %d);", n, field, a.Bytes())
	}
	w.statement("for (uint32_t done = 0; done < vertices->count; done += batch.count) {")
	w.statement("  status = spirv2ll_block_(&job, %s, slots, &batch, vertices, done, rows);", w.Symbol)
	w.statement("  if (status != SPIRV2LL_OK) return status;")
	keep := func(field, row string, words int) {
		w.statement("  spirv2ll_keep_(%s, vertices->first + done, batch.count, %s, %d);", field, row, words)
	}
	keep(w.field("float *", "gl_Position", "", "4 for each vertex"), "rows + SPIRV2LL_POSITION_ROW_", 4)
	for _, p := range w.Stage.Outputs {
		typ, words := portType(&p)
		fallback, place := fallbackOf("out", &p)
		row, _ := w.row(&p, 0) // alone, it keeps all its words in order
		keep(w.field(typ+" *", p.Name, fallback, fmt.Sprintf("%s: %d for each vertex", place, p.Count)), row, p.Count*words)
	}
	w.statement("}")
	w.statement("return job.status;")
}
