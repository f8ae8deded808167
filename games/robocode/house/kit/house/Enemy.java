package house;

import java.awt.geom.Point2D;

/** What is known of one opponent in this round. */
final class Enemy {
    final String name;
    Point2D.Double at;
    double energy;
    double heading;
    double velocity;
    /** The radar is usually spinning, so two scans may be anything from one to a dozen turns apart. */
    long seen;
    /** When one of its bullets last hit us. */
    long hitUs = -1000;

    Enemy(String name) {
        this.name = name;
    }
}
