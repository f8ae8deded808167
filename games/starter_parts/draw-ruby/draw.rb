# Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
#   require_relative "draw"
#   Draw.line([0, 0], [3, 4], arrow: true, color: "red")
# A style is any of color, opacity, fill, arrow, dashed and turns.

require "json"

module Draw
  def self.line(*points, **style)
    write(line: points, **style)
  end

  def self.circle(centre, radius = 0.5, **style)
    write(circle: centre, radius: radius, **style)
  end

  def self.cell(point, **style)
    write(cell: point, **style)
  end

  # Without `at`, it is shown under the board.
  def self.text(words, at = nil, **style)
    write(text: words.to_s, at: at, **style)
  end

  # Each name gets a curve: Draw.numbers(score: 0.4).
  def self.numbers(**values)
    write(numbers: values)
  end

  def self.write(**drawing)
    $stderr.write("@draw #{JSON.generate(drawing, allow_nan: true)}\n")
  end
end
