package io.nodekeel.kubernetes.internal.constraints;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.AWSElasticBlockStoreVolumeSource;
import io.fabric8.kubernetes.api.model.AzureDiskVolumeSource;
import io.fabric8.kubernetes.api.model.GCEPersistentDiskVolumeSource;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.api.cluster.Volume;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The clouds' disks that Kubernetes once attached itself. They count toward the limits of the CSI
 * drivers that took over.
 */
public final class InTreeVolumes {

  private static final String GCE = "pd.csi.storage.gke.io";
  private static final String AWS = "ebs.csi.aws.com";
  private static final String AZURE = "disk.csi.azure.com";

  private static final ImmutableMap<String, String> PROVISIONERS =
      ImmutableMap.of(
          "kubernetes.io/gce-pd",
          GCE,
          "kubernetes.io/aws-ebs",
          AWS,
          "kubernetes.io/azure-disk",
          AZURE);

  private InTreeVolumes() {}

  public static String driverOf(String provisioner) {
    return PROVISIONERS.getOrDefault(provisioner, provisioner);
  }

  public static Optional<Volume> of(PersistentVolumeSpec spec) {
    return of(spec.getGcePersistentDisk(), spec.getAwsElasticBlockStore(), spec.getAzureDisk());
  }

  /** Those that the pod names itself, without a claim. */
  static List<Volume> of(PodSpec spec) {
    return spec.getVolumes().stream()
        .flatMap(
            volume ->
                of(
                    volume.getGcePersistentDisk(),
                    volume.getAwsElasticBlockStore(),
                    volume.getAzureDisk())
                    .stream())
        .distinct()
        .toList();
  }

  private static Optional<Volume> of(
      @Nullable GCEPersistentDiskVolumeSource gce,
      @Nullable AWSElasticBlockStoreVolumeSource aws,
      @Nullable AzureDiskVolumeSource azure) {
    if (gce != null) {
      return Optional.of(new Volume(GCE, nullToEmpty(gce.getPdName())));
    } else if (aws != null) {
      return Optional.of(new Volume(AWS, nullToEmpty(aws.getVolumeID())));
    }
    return Optional.ofNullable(azure)
        .map(disk -> new Volume(AZURE, nullToEmpty(disk.getDiskURI())));
  }
}
