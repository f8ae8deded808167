package house;

import java.awt.geom.Point2D;

/** Robocode's angles: radians, clockwise from north. */
final class Geometry {
    private Geometry() {}

    static double bearing(Point2D from, Point2D to) {
        return Math.atan2(to.getX() - from.getX(), to.getY() - from.getY());
    }

    static Point2D.Double project(Point2D from, double bearing, double distance) {
        return new Point2D.Double(
                from.getX() + Math.sin(bearing) * distance, from.getY() + Math.cos(bearing) * distance);
    }

    static double clamp(double value, double least, double most) {
        return Math.max(least, Math.min(value, most));
    }
}
