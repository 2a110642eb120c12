package mekatwin;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import meka.classifiers.multilabel.BR;
import meka.classifiers.multilabel.Evaluation;
import meka.classifiers.multilabel.neurofuzzy.ARAMNetworkClass;
import meka.classifiers.multilabel.neurofuzzy.ARAMNetworkfast;
import weka.classifiers.Classifier;
import weka.classifiers.meta.FilteredClassifier;
import weka.classifiers.misc.SerializedClassifier;
import weka.core.Instances;
import weka.core.SerializationHelper;
import weka.core.SerializedObject;
import weka.filters.unsupervised.attribute.MathExpression;

/** Writes model files that would do more than score rows. None does more than create the file "marker". */
public final class Models {
    static final class Marker implements Serializable {
        private void readObject(ObjectInputStream unused) throws IOException {
            Files.writeString(Path.of("marker"), "");
        }
    }

    private static BR over(Classifier learner) {
        BR relevance = new BR();
        relevance.setClassifier(learner);
        return relevance;
    }

    public static void main(String[] unused) throws Exception {
        SerializationHelper.writeAll("second.model", new Object[] {new BR(), new ArrayList<>(List.of(new Marker()))});
        SerializationHelper.write("nested.model", new SerializedObject(new Marker()));
        SerializationHelper.write("loader.model", over(new SerializedClassifier()));

        MathExpression expression = new MathExpression();
        expression.setExpression("java('java.lang.Math', 'double abs(double)', A)");
        FilteredClassifier filtered = new FilteredClassifier();
        filtered.setFilter(expression);
        SerializationHelper.write("expression.model", over(filtered));

        Instances rows = Evaluation.loadDataset("plain.arff");
        rows.setClassIndex(2);
        ARAMNetworkfast network = new ARAMNetworkfast();
        network.buildClassifier(rows);
        Field report = ARAMNetworkClass.class.getDeclaredField("activity_report");
        report.setAccessible(true);
        report.set(network, "marker");
        SerializationHelper.writeAll("writer.model", new Object[] {network, new Instances(rows, 0)});
    }
}
