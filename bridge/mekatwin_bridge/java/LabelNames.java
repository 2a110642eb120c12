package mekatwin;

import java.util.HashSet;
import java.util.Set;
import mulan.data.LabelsMetaDataImpl;

/** Mulan's description of the labels, which lists them in the same order on every Java. */
public final class LabelNames extends LabelsMetaDataImpl {
    private static final long serialVersionUID = 1;

    /**
     * HOMER starts from the hash order of this set, which depends on the size of its table. Later Javas
     * choose a smaller one for 12, 24, 48, … names; this is Java 17's. Other sets are left alone, because
     * Mulan asks again for each label of each test row, and a copy would count as the learner's time.
     */
    @Override
    public Set<String> getLabelNames() {
        Set<String> names = super.getLabelNames();
        if (names.size() % 12 != 0 || Integer.bitCount(names.size() / 12) != 1) {
            return names;
        }
        Set<String> roomier = new HashSet<>(2 * names.size());
        roomier.addAll(names);
        return roomier;
    }
}
