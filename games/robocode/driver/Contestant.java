package ringside;

import java.io.File;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import net.sf.robocode.battle.IBattleManagerBase;
import net.sf.robocode.core.ContainerBase;
import net.sf.robocode.security.HiddenAccess;
import robocode.control.RobotSpecification;

/** One robot in the battle. All that reaches past the control API into the engine is here. */
final class Contestant {
    /** Each name is only ever asked of one class. */
    private static final Map<String, Field> FIELDS = new HashMap<>();

    final int seat;
    final String name;
    /** True while its thread waits for the next turn. The engine signals on it. */
    AtomicBoolean asleep;
    /** The engine starts a new one each round. */
    Thread thread;

    private Object peer;
    private Object item;
    private boolean faulted;

    Contestant(int seat, String name) {
        this.seat = seat;
        this.name = name;
    }

    /** Call once the battle has started, and before any robot has. */
    static void attach(List<Contestant> contestants) throws ReflectiveOperationException {
        List<?> peers = (List<?>) read(read(ContainerBase.getComponent(IBattleManagerBase.class), "battle"), "robots");
        if (peers.size() != contestants.size()) {
            throw new IllegalStateException("Robocode seated only " + peers.size() + " of the robots.");
        }
        for (int index = 0; index < peers.size(); index++) {
            Contestant contestant = contestants.get(index);
            contestant.peer = peers.get(index);
            contestant.asleep = (AtomicBoolean) read(contestant.peer, "isSleeping");
            RobotSpecification robot = (RobotSpecification) read(contestant.peer, "robotSpecification");
            contestant.item = HiddenAccess.getFileSpecification(robot);
            Object statics = read(contestant.peer, "statics");
            field(statics, "name").set(statics, contestant.name);
            contestant.moveData();
        }
    }

    /** The engine keeps saved data by class name, so two uploads of one class would share theirs. */
    private void moveData() throws ReflectiveOperationException {
        Object files = read(read(peer, "robotProxy"), "robotFileSystemManager");
        String own = new File("saved/" + seat + "/own").getAbsolutePath();
        field(files, "writableRootDirectory").set(files, own);
        field(files, "readableRootDirectory").set(files, own);
        files.getClass().getMethod("initialize").invoke(files);
    }

    void startRound() throws ReflectiveOperationException {
        faulted = false;
        thread = (Thread) read(read(read(peer, "robotProxy"), "robotThreadManager"), "runThread");
    }

    /**
     * What it has done wrong, once a round, or null. This is read from the engine's state: its messages come late,
     * and quote exceptions, so one robot could forge a message about another.
     */
    String newFault() throws ReflectiveOperationException {
        boolean scoring = (Boolean) read(read(peer, "statistics"), "isActive");
        if (faulted || scoring && !(Boolean) read(peer, "isEnergyDrained")) {
            return null;
        }
        faulted = true;
        if (!((Set<?>) read(read(peer, "robotProxy"), "securityViolations")).isEmpty()) {
            return "security";
        }
        return !(Boolean) read(item, "isValid") ? "start" : scoring ? "threw" : "skipped";
    }

    /** Kills it, and keeps it out of the remaining rounds. */
    @SuppressWarnings({"deprecation", "removal"})
    void expel() throws ReflectiveOperationException {
        field(item, "isValid").set(item, false);
        peer.getClass().getMethod("kill").invoke(peer);
        try {
            thread.stop();
        } catch (UnsupportedOperationException sinceJava20) {
            thread.interrupt();
        }
    }

    private static Object read(Object owner, String name) throws ReflectiveOperationException {
        return field(owner, name).get(owner);
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        if (FIELDS.containsKey(name)) {
            return FIELDS.get(name);
        }
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    FIELDS.put(name, field);
                    return field;
                }
            }
        }
        throw new NoSuchFieldException("This version of Robocode has no " + owner.getClass().getName() + "." + name);
    }
}
