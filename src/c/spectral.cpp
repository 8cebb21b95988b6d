// Eigenvalues and singular values. Of several results, none is stored until all have their handles.
#include <clquilt/spectral.hpp>

#include "c/arguments.hpp"
#include "c/constants.hpp"
#include "c/status.hpp"

using namespace clquilt;
using namespace clquilt::detail::c;

namespace {

detail::SpectralInput spectral_input(const clq_matrix* a, const clq_matrix* info) {
  const detail::ElementType type = check_type("a", a);
  return {type, a->view, optional_info(info)};
}

}  // namespace

clq_status clq_eigh(clq_stream* stream, clq_uplo uplo, const clq_matrix* a, const clq_matrix* b,
                    clq_matrix* info, clq_matrix** values, clq_matrix** vectors) {
  return status_of(__func__, [&] {
    required("values", values);
    required("vectors", vectors);
    const detail::SpectralInput input = spectral_input(a, info);
    const detail::Spectrum spectrum = detail::eigh(stream_of(stream), to_uplo(uplo), input,
                                                   b != nullptr ? &Operands("a", a).input("b", b) : nullptr);
    std::unique_ptr<clq_matrix> new_values = new_handle(spectrum.values, real_type(input.type));
    std::unique_ptr<clq_matrix> new_vectors = new_handle(spectrum.left, input.type);
    *values = new_values.release();
    *vectors = new_vectors.release();
  });
}

clq_status clq_eigvalsh(clq_stream* stream, clq_uplo uplo, const clq_matrix* a, clq_matrix* info,
                        clq_matrix** values) {
  return status_of(__func__, [&] {
    required("values", values);
    const detail::SpectralInput input = spectral_input(a, info);
    *values = new_handle(detail::eigvalsh(stream_of(stream), to_uplo(uplo), input), real_type(input.type))
                  .release();
  });
}

clq_status clq_svd(clq_stream* stream, clq_svd_shape shape, const clq_matrix* a, clq_matrix* info,
                   clq_matrix** u, clq_matrix** s, clq_matrix** v) {
  return status_of(__func__, [&] {
    required("u", u);
    required("s", s);
    required("v", v);
    const detail::SpectralInput input = spectral_input(a, info);
    const detail::Spectrum spectrum = detail::svd(stream_of(stream), input, to_svd_shape(shape));
    std::unique_ptr<clq_matrix> new_u = new_handle(spectrum.left, input.type);
    std::unique_ptr<clq_matrix> new_s = new_handle(spectrum.values, real_type(input.type));
    std::unique_ptr<clq_matrix> new_v = new_handle(spectrum.right, input.type);
    *u = new_u.release();
    *s = new_s.release();
    *v = new_v.release();
  });
}

clq_status clq_svdvals(clq_stream* stream, const clq_matrix* a, clq_matrix* info, clq_matrix** s) {
  return status_of(__func__, [&] {
    required("s", s);
    const detail::SpectralInput input = spectral_input(a, info);
    *s = new_handle(detail::svdvals(stream_of(stream), input), real_type(input.type)).release();
  });
}
