# frozen_string_literal: true

require_relative "../shared/features"
require_relative "linear"

# Least absolute deviations, by Mehrotra's primal-dual interior-point method. Rumale has no such estimator.
#
# It minimises sum(over + under), where y = design . weights + over - under, and both are at least zero.
# The dual has one variable for each row, between -1 and 1. Its room is how far it is from either end.
class MedianRegression
  ITERATIONS = 100
  ON_THE_FIT = 1e-8 # a smaller residual is zero

  # The intercept is the first weight.
  attr_reader :weights, :objective, :unique

  # x is standardised. Where several fits are equally good, this is the one at their centre.
  def self.fit(x, y, names)
    message = "follows from other features; add rows or variety"
    Linear.require_independent(Linear.gram(x) / y.size, names, message)
    new(Features.with_intercept(x), y)
  end

  def initialize(design, y)
    @weights, dual = interior_point(design, y)
    move_to_centre(design, y - design.dot(weights))
    residual = y - design.dot(weights)
    require_optimal(design, residual, dual)
    @objective = residual.abs.sum
  end

  def predict(x) = x.dot(weights[1..]) + weights[0]

  # The optimality conditions, linearised at one point.
  class NewtonSystem
    def initialize(design, residual, primal, room)
      @design = design
      @primal = primal
      @room = room
      @unexplained = residual - primal[0, true] + primal[1, true]
      @scale = 1 / (primal / room).sum(axis: 0)
      normal = Linear.gram(design, @scale)
      # With several optima this matrix becomes singular. The ridge damps steps and moves no optimum.
      @lower = Linear.cholesky(normal + (1e-13 * normal.diagonal.diag))
    end

    # The step in weights, primal and room that alters primal * room by `change`.
    def solve(change)
      pull = @unexplained - (change[0, true] / @room[0, true]) + (change[1, true] / @room[1, true])
      dual = (@room[1, true] - @room[0, true]) / 2
      d_weights = Linear.solve(@lower, ((@scale * pull) + dual).dot(@design))
      d_dual = @scale * (pull - @design.dot(d_weights))
      d_room = Numo::DFloat[[-1], [1]] * d_dual
      [d_weights, (change - (@primal * d_room)) / @room, d_room]
    end
  end

  private

  # A dual at right angles to every column bounds every fit's objective from below. This fit meets it.
  def require_optimal(design, residual, dual)
    gap = (residual.abs - (residual * dual)).mean
    return if gap <= 1e-9 && dual.dot(design).abs.max / dual.size <= 1e-7

    raise Refusal.of("not_converged", "the median regression did not reach its optimum")
  end

  def interior_point(design, y)
    weights = Linear.solve(Linear.cholesky(Linear.gram(design)), y.dot(design))
    residual = y - design.dot(weights)
    primal = (Numo::DFloat[[1], [-1]] * residual).clip(0, nil) + residual.abs.mean + 1e-3 # over, under
    room = primal.new_ones # below 1, above -1
    ITERATIONS.times do
      break if (primal * room).mean < 1e-14

      system = NewtonSystem.new(design, y - design.dot(weights), primal, room)
      weights, primal, room = advance(system, weights, primal, room)
    end
    [weights, (room[1, true] - room[0, true]) / 2]
  end

  # A trial step towards a gap of zero shows what gap to aim for.
  def advance(system, weights, primal, room)
    gaps = primal * room
    _, d_primal, d_room = system.solve(-gaps)
    reachable = (moved(primal, d_primal) * moved(room, d_room)).mean
    d_weights, d_primal, d_room = system.solve(((reachable**3) / (gaps.mean**2)) - gaps - (d_primal * d_room))
    [weights + (stride(primal, d_primal) * d_weights), moved(primal, d_primal), moved(room, d_room)]
  end

  # How much of a step can be taken while every value stays positive.
  def stride(values, step) = 1 / (-(step / values) / 0.995).clip(1, nil).max

  def moved(values, step) = values + (stride(values, step) * step)

  def move_to_centre(design, residual)
    off = residual.abs > ON_THE_FIT
    free = Linear.null_space(design * Numo::DFloat.cast(~off).expand_dims(1))
    @unique = free.empty?
    return if unique

    free = Features.stack(free)
    @weights += free.dot(centre(design[off.where, true].dot(free), residual[off]))
  end

  # The shift that maximises the product of |residual - x . shift| and changes no sign: damped Newton.
  def centre(x, residual)
    shift = Numo::DFloat.zeros(x.shape[1])
    ITERATIONS.times do
      scaled = x / (residual - x.dot(shift)).expand_dims(1)
      step = Linear.solve(Linear.cholesky(Linear.gram(scaled)), -scaled.sum(axis: 0))
      size = Math.sqrt(scaled.dot(step).square.sum)
      shift += step / (1 + size)
      return shift if size < 1e-7
    end
    raise Refusal.of("not_converged", "the median regression has several optima, and found no centre")
  end
end
