# frozen_string_literal: true

require_relative "../shared/features"
require_relative "linear"

# Bayesian linear regression without a sampler.
#
# Given sigma, the posterior of the weights is Gaussian. So the whole posterior is a mixture of Gaussians over
# a grid of log sigma, on which the trapezoid rule converges exponentially.
class Posterior
  NODES = 61
  SIGMA_RANGE = [0.05, 1e3].freeze # below it, rounding error swamps the priors of collinear features
  NEGLIGIBLE = 36 # a log density this far under the peak is below rounding noise
  TAIL = 0.03 # on each side of a 94% interval
  TAIL_Z = 1.8807936081512509 # its normal quantile
  BLOCK = 5_000 # rows forecast at one time

  # The mean and deviation of each weight, intercept first; and the scale of sigma's half-normal.
  Prior = Struct.new(:mean, :sd, :sigma)
  # One in which the precision is near the identity, so that collinear features lose no digits.
  Basis = Struct.new(:axes, :gram, :prior_precision)
  Node = Struct.new(:sigma, :log_density, :mean, :root) # root' root is the covariance of the weights

  attr_reader :nodes

  def self.fit(...) = new(...)

  # Narrows the grid until the posterior fills it.
  def initialize(x, y, prior)
    design = Features.with_intercept(x)
    gram = Linear.gram(design)
    grid = Numo::DFloat.linspace(*SIGMA_RANGE.map { |sigma| Math.log(sigma) }, NODES)
    loop do
      basis = whiten(design, gram, prior, Math.exp(grid.mean))
      @nodes = grid.to_a.map { |log_sigma| condition(design, basis, y, prior, Math.exp(log_sigma)) }
      first, last = occupied_nodes
      break if last - first >= 0.75 * NODES

      grid = Numo::DFloat.linspace(grid[first - 1], grid[last + 1], NODES)
    end
  end

  def mass
    density = Numo::DFloat.cast(nodes.map(&:log_density))
    mass = Numo::NMath.exp(density - density.max)
    mass / mass.sum
  end

  # The mean and deviation of each weight, and last of sigma.
  def summary
    means = Numo::DFloat.cast(nodes.map { |node| [*node.mean.to_a, node.sigma] })
    variances = Numo::DFloat.cast(nodes.map { |node| [*node.root.square.sum(axis: 0).to_a, 0] })
    mixture_moments(mass, means, variances)
  end

  # For each row: the mean, and the ends of the predictive interval.
  def predict(x)
    Numo::DFloat.concatenate((0...x.shape[0]).each_slice(BLOCK).map { |rows| predict_block(x[rows, true]) })
  end

  private

  def occupied_nodes
    density = nodes.map(&:log_density)
    floor = density.max - NEGLIGIBLE
    ends = density.each_index.select { |index| density[index] > floor }.minmax
    return ends if ends.first.positive? && ends.last < NODES - 1

    message = "the features fit the training scores almost exactly, so sigma is unknown; add rows"
    raise Refusal.of("not_converged", message)
  end

  def predict_block(x)
    means, variances = node_forecasts(Features.with_intercept(x))
    mean, sd = mixture_moments(mass, means, variances)
    lower = mixture_quantile(mass, means, Numo::NMath.sqrt(variances), TAIL, mean - (TAIL_Z * sd))
    upper = mixture_quantile(mass, means, Numo::NMath.sqrt(variances), 1 - TAIL, mean + (TAIL_Z * sd))
    Features.stack([mean, lower, upper])
  end

  def node_forecasts(design)
    means = nodes.map { |node| design.dot(node.mean) }
    variances = nodes.map { |node| design.dot(node.root.transpose).square.sum(axis: 1) + (node.sigma**2) }
    [means, variances].map { |columns| Features.stack(columns).transpose.dup }
  end

  def whiten(design, gram, prior, sigma)
    axes = Linear.invert_lower(Linear.cholesky((gram / (sigma**2)) + (prior.sd**-2).diag))
    Basis.new(axes, Linear.gram(design.dot(axes.transpose)), Linear.gram((axes / prior.sd).transpose))
  end

  def condition(design, basis, y, prior, sigma)
    lower = Linear.cholesky((basis.gram / (sigma**2)) + basis.prior_precision)
    root = Linear.invert_lower(lower).dot(basis.axes)
    mean = prior.mean
    2.times do # the second Newton step removes the rounding error of the first
      mean += root.dot(slope(y - design.dot(mean), design, mean, prior, sigma)).dot(root)
    end
    Node.new(sigma, log_density(y - design.dot(mean), mean, lower, prior, sigma), mean, root)
  end

  def slope(residual, design, mean, prior, sigma)
    (residual.dot(design) / (sigma**2)) + ((prior.mean - mean) / prior.sd.square)
  end

  def log_density(residual, mean, lower, prior, sigma)
    misfit = (residual / sigma).square.sum + ((mean - prior.mean) / prior.sd).square.sum
    # One power of sigma is given back, as the grid is even in log sigma.
    volume = ((residual.size - 1) * Math.log(sigma)) + Numo::NMath.log(lower.diagonal).sum
    -volume - ((misfit + ((sigma / prior.sigma)**2)) / 2)
  end

  def mixture_moments(mass, means, variances)
    mean = mass.dot(means)
    [mean, Numo::NMath.sqrt(mass.dot(variances + (means - mean).square))]
  end

  def mixture_quantile(mass, means, sds, level, guess)
    50.times do
      z = (guess - means) / sds
      excess = mass.dot(Numo::NMath.erfc(-z / Math.sqrt(2)) / 2) - level
      guess -= excess / mass.dot(Numo::NMath.exp(-z.square / 2) / sds) * Math.sqrt(2 * Math::PI)
      return guess if (excess.abs < 1e-10).all?
    end
    raise Refusal.of("not_converged", "the ends of an interval were not found")
  end
end
