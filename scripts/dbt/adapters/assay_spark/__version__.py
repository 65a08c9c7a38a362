from assay.releases import own_release

version = own_release()
