import rts.units.Unit;

/** What an opponent sets out to do, as far as its first minutes show. */
enum Plan {
    UNKNOWN, WORKER_RUSH, ECONOMY, LIGHT, HEAVY, RANGED;

    private static final int LAST_CYCLE_FOR_A_BARRACKS = 450;
    private static final int HOME_DISTANCE = 3;

    static Plan recognise(Survey survey) {
        int enemy = 1 - survey.player;
        if (survey.count(enemy, "Light") > 0) return LIGHT;
        if (survey.count(enemy, "Heavy") > 0) return HEAVY;
        if (survey.count(enemy, "Ranged") > 0) return RANGED;
        if (survey.count(enemy, "Barracks") > 0) return UNKNOWN;
        boolean isLate = survey.state.getTime() > LAST_CYCLE_FOR_A_BARRACKS;
        boolean hasManyWorkers = survey.count(enemy, "Worker") >= 4;
        if (hasManyWorkers && survey.enemies.stream().anyMatch(unit -> isAway(unit, survey))) return WORKER_RUSH;
        return isLate && hasManyWorkers ? ECONOMY : UNKNOWN;
    }

    private static boolean isAway(Unit unit, Survey survey) {
        return survey.state.getUnits().stream()
            .filter(other -> !other.getType().canMove && other.getPlayer() != survey.player)
            .allMatch(home -> Survey.distance(unit, home) > HOME_DISTANCE);
    }
}
