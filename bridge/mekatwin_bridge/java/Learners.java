package mekatwin;

import java.util.Random;
import meka.classifiers.multilabel.MultiLabelClassifier;
import meka.core.A;
import weka.core.Utils;

/** Making and finding learners. */
public final class Learners {
    /** A chain in MEKA's shuffled order. CC itself does not shuffle for seed 0, as it did in 2013. */
    public static int[] shuffledChain(int labels, int seed) {
        int[] chain = A.make_sequence(labels);
        A.shuffle(chain, new Random(seed));
        return chain;
    }

    public static Object fromCommand(String command) throws Exception {
        String[] options = Utils.splitOptions(command);
        String name = options[0];
        options[0] = "";
        return Utils.forName(MultiLabelClassifier.class, name, options);
    }
}
