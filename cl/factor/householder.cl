// The Householder reflector of one column, as LAPACK defines it.
#include "factor/powers.cl"

typedef struct {
  value beta;  // the new diagonal element
  value tau;
  value factor;  // turns an element of the tail, divided by `power`, into one of the reflector
} Reflection;

// For a column with `alpha` on the diagonal. `squares` is of the tail below it, divided by `power`.
Reflection reflect(value alpha, real power, real squares) {
  Reflection result;
  result.beta = alpha;
  result.tau = result.factor = 0;
  if (squares == 0 && is_zero(alpha - real_part(alpha))) return result;
  alpha *= inverse_power(power);
  const real beta = -copysign(sqrt(square_of(alpha) + squares), real_of(alpha));
  result.beta = from_real(beta * power);
  result.tau = (from_real(beta) - alpha) / beta;
  result.factor = quotient(from_real(1), alpha - from_real(beta));
  return result;
}
